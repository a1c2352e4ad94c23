import type { Rule } from '../rule.ts';
import { mcpName } from './mcp-name.ts';
import { tagMismatch } from './tag-mismatch.ts';
import { unreadableFile } from './unreadable-file.ts';
import { versionMismatch } from './version-mismatch.ts';
import { versionNotBumped } from './version-not-bumped.ts';

export const metadataRules: readonly Rule[] = [versionMismatch, unreadableFile, mcpName, tagMismatch, versionNotBumped];
