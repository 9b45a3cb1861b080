import { kindOf } from '../../../kinds';
import type { Script } from '../../../model/script';
import { problemsOf } from '../../../schema/agents/client-rules';
import { descriptionOf, estimateTokens, knownInputOf } from '../../../schema/agents/definition';

/** What a tool costs an agent, and what clients would refuse in it. */
export interface AgentFacts {
  tokens: number;
  problems: string[];
}

/** Undefined for a script that agents do not see, and while its schema is not known. */
export function agentFactsOf(script: Script): AgentFacts | undefined {
  const input = kindOf(script).forAgents ? knownInputOf(script) : undefined;
  if (!input) return undefined;
  const problems = problemsOf(script.name, descriptionOf(script, input), input.schema);
  return { tokens: estimateTokens(script, input), problems: problems.map(({ message }) => message) };
}
