import { toPointer, valueAt } from '@plugproof/core';
import { IMAGE_CONFIG_FILE, OWNERSHIP_LABEL } from '@plugproof/core/internal';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { imagesListedBy, type ListedImages } from '@plugproof/manifest-schema/internal';
import { isRefused } from '../reported.ts';
import { defineRule, type Hit } from '../rule.ts';
import { claimsIn } from './dockerfile.ts';

/** Where a build can be given a label from outside its Dockerfile. */
const BUILD_FILE =
  /\.(?:ya?ml|hcl|sh|ps1|mk|nix|bazel|bzl|gradle|kts|csproj)$|(?:^|\/)(?:[Mm]akefile|[Jj]ustfile|Jenkinsfile|package\.json|pom\.xml)$/;

export const imageLabel = defineRule({
  id: 'metadata/image-label',
  severity: 'error',
  summary: 'The image does not claim the name in server.json',
  why: 'The MCP Registry takes an entry only if its image has the label `io.modelcontextprotocol.server.name` with that very name. An annotation does not count. The image is read when it is a target too, or with `--online`; otherwise the Dockerfile beside server.json is. A label that a Dockerfile lacks is a warning, since the build may add it, and one that an image on its own lacks is a note.',
  fix: 'Add the label to the last stage of the Dockerfile, with the name exactly as server.json has it.',
  needs: ['target'],
  *check({ target, listedImages = [] }) {
    if (target.formats.includes('oci')) yield* inImageAlone(target);
    const listed = imagesListedBy(target);
    if (!listed || isRefused(target, listed.name.at)) return;
    const { name, identifiers } = listed;
    for (const { identifier, labels } of listedImages) {
      const claimed = labels[OWNERSHIP_LABEL];
      if (claimed === name.value) continue;
      const has = claimed === undefined ? `has no label ${OWNERSHIP_LABEL}` : `claims the name "${claimed}"`;
      const at = identifiers.find(({ value }) => value === identifier)?.at;
      yield { message: `${identifier} ${has}, so the registry will refuse ${name.value}`, at, fix: advice(name.value) };
    }
    if (listedImages.length === 0) yield* inDockerfile(target, listed);
  },
});

const advice = (name: string) => `Write LABEL ${OWNERSHIP_LABEL}="${name}" in the last stage of the Dockerfile.`;

function* inImageAlone({ readings: [reading] }: Target): Iterable<Hit> {
  const pointer = toPointer('config', 'Labels', OWNERSHIP_LABEL);
  const claimed = valueAt(reading?.manifest?.value, pointer);
  const fix = advice('NAMESPACE/NAME');
  if (claimed === undefined) {
    const message = `the image has no label ${OWNERSHIP_LABEL}, which the MCP Registry needs to list it`;
    yield { severity: 'note', message, at: { file: IMAGE_CONFIG_FILE }, fix };
  } else if (!/^[a-z\d.-]+\/[\w.-]+$/i.test(String(claimed))) {
    const message = `the image claims the name "${claimed}", which no entry of the MCP Registry can have`;
    yield { severity: 'warning', message, at: { file: IMAGE_CONFIG_FILE, pointer }, fix };
  }
}

function* inDockerfile({ files, tree, origin }: Target, { name }: ListedImages): Iterable<Hit> {
  const [file, other] = (files.list('') ?? []).filter((each) =>
    /(?:^|\.)(?:Docker|Container)file(?!.*ignore$)(?:\.|$)/i.test(each),
  );
  // Of several, any may be the one that is published.
  if (origin !== 'folder' || file === undefined || other !== undefined) return;
  const stages = claimsIn(textOf(files, file) ?? '');
  const last = stages.at(-1);
  const mayBeRight = (value = '') => value === name.value || value.includes('$');
  // A build may stop at an earlier stage, or give the label itself.
  if (!last || mayBeRight(last.claim?.value) || (last.claim && stages.some(({ claim }) => mayBeRight(claim?.value))))
    return;
  if (tree.files.some(({ path }) => BUILD_FILE.test(path) && textOf(tree, path)?.includes(OWNERSHIP_LABEL))) return;
  const { claim, offset } = last;
  const where = stages.some((stage) => stage.claim) ? `the last stage of ${file}` : file;
  yield {
    severity: claim ? 'error' : 'warning',
    message: claim
      ? `${file} claims the name "${claim.value}", but server.json is named "${name.value}"`
      : `${where} sets no label ${OWNERSHIP_LABEL}, and the registry refuses an image without it`,
    at: { file, offset: claim?.offset ?? offset },
    key: 'label',
    fix: advice(name.value),
  };
}
