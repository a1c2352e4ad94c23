/** A credential that can be told by its look alone. */
export interface SecretShape {
  /** With its article, to be used in a sentence. */
  readonly kind: string;
  /** The source of a regular expression without capturing groups. */
  readonly pattern: string;
  /** Often published on purpose, or short-lived: always hidden, but reported only under a secret's name. */
  readonly ambiguous?: true;
}

/** The one list behind both redaction and detection. Keys that are made to be public (`pk_live_`, `phc_`) are not in it. */
export const SECRET_SHAPES: readonly SecretShape[] = [
  { kind: 'a GitHub token', pattern: 'gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\\w{40,}' },
  { kind: 'a GitLab token', pattern: 'gl(?:pat|dt|rt|ptt)-[\\w-]{20,}' },
  { kind: 'an npm token', pattern: 'npm_[A-Za-z0-9]{36,}' },
  { kind: 'a PyPI token', pattern: 'pypi-AgE[\\w-]{50,}' },
  { kind: 'an AWS access key', pattern: 'AKIA[0-9A-Z]{16}(?![A-Za-z0-9+/])' },
  { kind: 'an Anthropic API key', pattern: 'sk-ant-[\\w-]{20,}' },
  { kind: 'an OpenAI API key', pattern: 'sk-(?:proj|svcacct|admin)-[\\w-]{20,}' },
  { kind: 'an API key', pattern: 'sk-(?:[a-z0-9]{1,8}-){0,2}[A-Za-z0-9]{20}[\\w-]*' },
  { kind: 'a Stripe secret key', pattern: '[sr]k_live_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{32,}' },
  { kind: 'a Stripe test key', pattern: '[sr]k_test_[A-Za-z0-9]{20,}', ambiguous: true },
  { kind: 'a Slack token', pattern: 'xox[abeprs]-\\d[A-Za-z0-9-]{20,}|xapp-\\d-[A-Za-z0-9-]{20,}' },
  { kind: 'a Slack webhook', pattern: 'hooks\\.slack\\.com/services/T\\w{8,12}/B\\w{8,12}/\\w{24}' },
  { kind: 'a Google API key', pattern: 'AIza[\\w-]{35}', ambiguous: true },
  { kind: 'a Google access token', pattern: 'ya29\\.[\\w-]{50,}' },
  { kind: 'a Google client secret', pattern: 'GOCSPX-[\\w-]{28}', ambiguous: true },
  { kind: 'a Hugging Face token', pattern: 'hf_[A-Za-z0-9]{34,}' },
  { kind: 'a Groq API key', pattern: 'gsk_[A-Za-z0-9]{48,}' },
  { kind: 'an xAI API key', pattern: 'xai-[A-Za-z0-9]{60,}' },
  { kind: 'a Perplexity API key', pattern: 'pplx-[A-Za-z0-9]{40,}' },
  { kind: 'a Tavily API key', pattern: 'tvly-(?:dev-|prod-)?[A-Za-z0-9]{32,}' },
  { kind: 'a Notion token', pattern: 'ntn_[A-Za-z0-9]{40,}' },
  { kind: 'a Linear API key', pattern: 'lin_api_[A-Za-z0-9]{40}' },
  { kind: 'a Figma token', pattern: 'figd_[\\w-]{40,}' },
  { kind: 'an Atlassian token', pattern: 'ATATT3[\\w=-]{100,}' },
  { kind: 'a SendGrid API key', pattern: 'SG\\.[\\w-]{22}\\.[\\w-]{43}' },
  { kind: 'a Shopify token', pattern: 'shp(?:at|ca|pa|ss)_[a-f0-9]{32}' },
  { kind: 'a Supabase secret', pattern: 'sbp_[a-f0-9]{40}|sb_secret_[\\w-]{30,}' },
  { kind: 'a DigitalOcean token', pattern: 'do[opr]_v1_[a-f0-9]{64}' },
  { kind: 'a Docker Hub token', pattern: 'dckr_pat_[\\w-]{27,}' },
  { kind: 'a Sentry token', pattern: 'sntry[su]_[\\w+/=]{60,}' },
  { kind: 'a Postman API key', pattern: 'PMAK-[a-f0-9]{24}-[a-f0-9]{34}' },
  { kind: 'a JSON Web Token', pattern: 'eyJ[\\w-]{10,2000}\\.eyJ[\\w-]{10,8000}\\.[\\w-]{16,}', ambiguous: true },
  {
    kind: 'a private key',
    // The header alone is in every program that reads keys, so the body must follow. Its lines may be escaped.
    pattern:
      '-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\\s|\\\\[nr]){0,80}' +
      '[A-Za-z0-9+/]{40}[A-Za-z0-9+/=\\s\\\\]*(?:-----END [A-Z ]{1,40}-----)?',
  },
];
