import { check, complete, type Answers, type Question } from './language';

// A schema's patterns run here and nowhere else in the editor, so a slow one can be ended.
self.onmessage = async ({ data }: MessageEvent<{ what: keyof Answers; question: Question }>) => {
  self.postMessage(await (data.what === 'check' ? check : complete)(data.question).catch(() => []));
};
self.postMessage('ready');
