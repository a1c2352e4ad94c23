export { type Answered, type AskOptions, askGoal, planGoal } from './ask/ask.ts';
export { type ChatEndpoint, chatModel } from './ask/chat-endpoint.ts';
export type { Completion, Message, Model } from './ask/model.ts';
export { parseRequest } from './request.ts';
export { runRequest } from './run.ts';
export type {
  Expect,
  HookStep,
  Request,
  RunnerOptions,
  Servers,
  Step,
  ToolClient,
  UpstreamEvent,
  UpstreamRoute,
} from './types.ts';
