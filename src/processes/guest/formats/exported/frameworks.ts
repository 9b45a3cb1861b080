import { aiSdk } from './ai-sdk';
import { claudeAgentSdk } from './claude-agent-sdk';
import type { Framework } from './framework';
import { langchain } from './langchain';
import { mastra } from './mastra';
import { openaiAgents } from './openai-agents';
import { xmcp } from './xmcp';

/** The first that knows a value counts, so the one with no mark of its own comes last. */
export const FRAMEWORKS: readonly Framework[] = [
  openaiAgents,
  langchain,
  mastra,
  claudeAgentSdk,
  xmcp,
  aiSdk,
];
