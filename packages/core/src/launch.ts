/**
 * Stand-ins for folders that exist only at launch. Commands are read, planned, digested and reported with these in
 * them, which is what makes a plan the same on every machine.
 */
export const PLACES = {
  /** The installed copy of the plugin or package. Read-only. */
  package: '<package>',
  /** The user's project: a foreign, empty working folder. */
  project: '<project>',
  home: '<home>',
  /** The host's data folder for the plugin. */
  data: '<data>',
} as const;

/** The host in every made-up URL. */
export const PLACEHOLDER_HOST = 'placeholder.invalid';

/** Stands for the value of a variable that the user supplies. */
export const variableRef = (name: string): string => `<env:${name}>`;

/** A value that the user supplies. A required one gets a made-up value when none is given. */
export interface Variable {
  readonly name: string;
  readonly required: boolean;
  readonly secret?: boolean;
  readonly default?: string;
  /** Shapes the made-up value. */
  readonly format?: 'string' | 'number' | 'boolean' | 'folder' | 'file' | 'url';
}

export interface StdioLaunch<Text = string> {
  readonly kind: 'stdio';
  readonly command: Text;
  readonly args: readonly Text[];
  readonly env: Readonly<Record<string, Text>>;
  readonly cwd: Text;
  /** The process serves MCP over HTTP at this loopback URL, not on its standard streams. */
  readonly serves?: { readonly url: Text; readonly transport: 'streamable-http' | 'sse' };
}

/** The package's own bin, started through its link in a clean install. */
export interface BinLaunch<Text = string> {
  readonly kind: 'bin';
  readonly bin: string;
  readonly args: readonly Text[];
  readonly env: Readonly<Record<string, Text>>;
  readonly serves?: StdioLaunch<Text>['serves'];
}

export interface RemoteLaunch<Text = string> {
  readonly kind: 'remote';
  readonly url: Text;
  readonly transport?: 'streamable-http' | 'sse' | 'ws';
  readonly headers: Readonly<Record<string, Text>>;
}

/** How one host starts a server, after its own substitutions. Strings may hold `PLACES` and `variableRef`s. */
export type Launch<Text = string> = StdioLaunch<Text> | BinLaunch<Text> | RemoteLaunch<Text>;

/** The scripts that npm runs when a package is installed. */
export const INSTALL_SCRIPTS: readonly string[] = ['preinstall', 'install', 'postinstall'];
