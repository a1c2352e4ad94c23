import type { Rule } from '../rule.ts';
import { containerPrivileges } from './container-privileges.ts';
import { containerStdio } from './container-stdio.ts';
import { containerVariable } from './container-variable.ts';
import { imageLabel } from './image-label.ts';

export const imageRules: readonly Rule[] = [containerStdio, containerVariable, containerPrivileges, imageLabel];
