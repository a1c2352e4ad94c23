import { defineRule } from '../rule.ts';
import { findConcealment } from './detect/concealment.ts';
import { findOrders } from './detect/orders.ts';
import { findSteering } from './detect/steering.ts';
import { serverTextHits } from './server-texts.ts';

export const liveSteering = defineRule({
  id: 'security/live-steering',
  severity: 'warning',
  summary: 'The server gives the model orders that are not about its tools',
  why: "Text that poses as the system, cancels instructions, gives orders about other tools or asks for the user's private files looks like an attack, and some hosts ask the user for extra approval. Firm advice on how to use a tool passes.",
  fix: 'Describe what the tool does and when to use it.',
  needs: ['probe'],
  check: (facts) =>
    serverTextHits(facts, (text) => (findConcealment(text) ? undefined : (findSteering(text) ?? findOrders(text)))),
});
