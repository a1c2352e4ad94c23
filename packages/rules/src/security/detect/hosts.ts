/** Whether a host is this machine, on a private network or on the internet. */
export function hostKind(host: string): 'local' | 'private' | 'public' {
  const name = host.toLowerCase().replace(/\.$/, '');
  if (/^(?:127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|(?:.*\.)?localhost|host\.(?:docker|containers)\.internal)$/.test(name))
    return 'local';
  const address = /^(?:10\.\d+|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+$|^\[f[cde]/.test(name);
  return address || /^[^.:]+$|\.(?:local|internal|lan|svc|home\.arpa)$/.test(name) ? 'private' : 'public';
}
