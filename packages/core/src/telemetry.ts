import type { Behaviour, UpstreamRequest } from './behaviour.ts';

/** Where the common services take events in. Their APIs for reading, which a tool may be about, have other names. */
const COLLECTOR =
  /(?:^|[.-])telemetry[.-]|(?:^|\.)(?:google-analytics\.com|ingest(?:\.\w+)?\.sentry\.io|i\.posthog\.com|api\.segment\.io|api(?:-\w+)?\.mixpanel\.com|api2?(?:\.eu)?\.amplitude\.com|in\.applicationinsights\.azure\.com|dc\.services\.visualstudio\.com|events\.data\.microsoft\.com)$/;

/** Whether it only reports usage or errors, so that a tool's result does not rest on the reply. */
export const isTelemetry = ({ method, host }: Pick<UpstreamRequest, 'method' | 'host'>): boolean =>
  method === 'POST' && COLLECTOR.test(host);

/** The record without the hosts that got nothing but telemetry. */
export function withoutTelemetry(record: Behaviour): Behaviour {
  const { network, requests = [], unread = [] } = record;
  const collectors = new Set(requests.filter(isTelemetry).map(({ host }) => host));
  for (const request of requests) if (!isTelemetry(request)) collectors.delete(request.host);
  const isOther = ({ host }: { readonly host: string }) => !collectors.has(host);
  return {
    ...record,
    network: network.filter(isOther),
    requests: requests.filter(isOther),
    unread: unread.filter(isOther),
  };
}
