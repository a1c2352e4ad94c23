// What interpreters and shells print when they fail. Each pattern is held against a few lines of bounded length.

/** A shell's own complaint starts with its name or the script's, and a line number. */
const SHELL = /^.{1,300}?: (?:line )?\d+: /.source;
const fromShell = ({ source }: RegExp) => new RegExp(SHELL + source);
const sign = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'm');

export const BASH_UNDER_SH = sign(
  /^[^\n]{1,300}?: \d+: (?:(?:\[\[|source|function|declare|shopt|pushd|let|mapfile): not found|Bad substitution|set: Illegal option -o|read: Illegal option|\[: .*unexpected operator|Syntax error: (?:"\(" unexpected|redirection unexpected|Bad for loop))/,
);

/** It never got as far as its own work, whatever it was given. */
export const SYNTAX_ERROR = sign(
  fromShell(/(?:[Ss]yntax error(?! in expression|: operand| \(error)|unexpected EOF|\$'\\r')/),
  /^(?:SyntaxError|IndentationError|TabError): (?!.*(?:JSON|end of input$))/,
  /^syntax error at .* line \d|aborted due to compilation errors|\.rb:\d+: syntax error/,
  /bad interpreter|^[^\n]{0,20}env: .*\\r/,
);

/** A program could not start the script. A hook that means to block, also with code 2, never prints these. */
export const NOT_STARTED = sign(
  /^\S{1,200}: can't open file /,
  fromShell(
    /(?:cannot open |Can't open |.*: (?:Permission denied|No such file or directory|not found|cannot execute.*|Exec format error)$)/,
  ),
  /^(?:\S{0,20}\/)?(?:ba|z)?sh: .*: (?:No such file or directory|Permission denied|Is a directory)$/,
  /^spawn .* E[A-Z]+$/,
);

/** Python's argparse, with the name of its script. It exits with code 2, which blocks every call. */
export const BAD_ARGUMENTS =
  /^(\S{1,200}): error: (?:unrecognized arguments|the following arguments are required|argument \S+ invalid choice)/m;

export const UNCAUGHT = sign(
  /^Traceback \(most recent call last\)/,
  /^ +at .*:\d+:\d+\)?(?: \{)?$/,
  /^(?:Node\.js|Bun) v\d|^error: Uncaught /,
  /\.rb:\d+:in .*\(\w+Error\)$/,
  /^(?:panic: |thread '.*' panicked|jq: (?:error|parse error))/,
  fromShell(/.*(?:unbound variable|parameter not set|[Bb]ad substitution)/),
  /^\S{1,200}: No module named /,
  /^(?:cat|cd|cp|grep|sed|awk|head|tail): .*<package>.*No such file/,
);

export const NO_PROGRAM = sign(
  /\benv: ['‘]?([\w.+-]+)['’]?: No such file/,
  /: (?:line )?\d+: (?:exec: |eval: )?([\w.+-]+): (?:command )?not found/,
  /^(?:xargs|nohup|timeout): .*?['‘ ]([\w.+-]+)['’]?: No such file/,
  /\bspawn(?:Sync)? ([\w.+-]+) ENOENT/,
);

export const NO_MODULE =
  /Cannot find (?:package|module) ['"](?![./<~])((?:@[\w.-]+\/)?[\w.-]+)|No module named '?(\w+)/;

/** No host installs a library for Perl or Ruby. */
export const NO_LIBRARY = /Can't locate ([\w/]+)\.pm in @INC|cannot load such file -- (\w[\w/-]*)/;

export const CONFINED_WRITE = /EROFS|Read-only file system|\/dev\/tty/i;

export const NO_FILE = sign(
  /(?:ENOENT|Cannot find module|No such file or directory|can't open file)[^'"\n]{0,80}['"]([^'"\n]+)['"]/,
  /(?:cannot open|Can't open|can't cd to) ([^:\n]+)/,
  /: ([^:\n]+): (?:No such file or directory|not found)$/,
  /^spawn (.+) ENOENT$/,
);

export const NEWER_RUNTIME =
  /ERR_UNKNOWN_BUILTIN_MODULE|ERR_UNKNOWN_FILE_EXTENSION|ERR_REQUIRE_ESM|node: bad option|NODE_MODULE_VERSION|No module named '?tomllib|unsupported operand type\(s\) for \||requires? (?:Node|Python)(?:\.js)? ?(?:>=|v)? ?\d|GLIBC_\d|Exec format error|cannot execute binary/i;

export const NO_NETWORK =
  /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED)\b|Name or service not known|getaddrinfo|fetch failed|name resolution|Network is unreachable|Connection refused|Could not resolve host|Failed to connect/i;

/** A variable that it says it has no value for. */
export const NO_VARIABLE = sign(
  /KeyError: '([A-Z][A-Z\d]*_[A-Z\d_]+)'/,
  /\b([A-Z][A-Z\d_]{2,60})\b[^\n]{0,40}(?:unbound variable|parameter (?:null or )?not set)/,
  /\b([A-Z][A-Z\d]{0,30}_[A-Z\d_]{1,60})\b[^\n]{0,40}(?:not set|required|missing|not defined|must be set|not configured|empty)/,
  /(?:[Mm]issing|[Ss]et|[Nn]o|[Rr]equires|export) [^\n]{0,30}?\b([A-Z][A-Z\d]{0,30}_[A-Z\d_]{1,60})\b/,
);

/** The hook's own word that something must be installed or set up first. */
export const SAYS_NOT_INSTALLED =
  /not installed|not found (?:in|on) (?:your |the )?\$?PATH|\b(?:is|are) required|please install|\binstall (?:it|with|from)\b|command not found|\b(?:bun|uv|uvx|jq|deno|CLI)\b[^\n]{0,20}not found/i;
export const SAYS_NOT_SET_UP =
  /not (?:configured|logged in|authenticated|initiali[sz]ed|set up)|\b(?:no|missing) (?:API key|token|config)|please (?:log ?in|run|configure)|\brun \S{0,40}(?:setup|init|login)/i;

export const SAYS_REFUSED =
  /\b(?:block(?:ed|ing)|denied|refus(?:ed|ing)|forbidden|rejected|not (?:allowed|permitted))\b/i;

export const BAD_INPUT = /\b(?:TypeError|KeyError|AttributeError|JSON)|^jq: /m;
