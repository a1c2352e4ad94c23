import { type Node, parseTree } from 'jsonc-parser';

/** Adds `key.name` to a JSON text that may have comments. It only inserts: no byte that was there is moved or lost. */
export function insertJson(text: string, key: string, name: string, value: unknown): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  if (!root) {
    const gap = text.trim() === '' || text.endsWith('\n') ? '' : '\n';
    return `${text.trim() && text}${gap}${JSON.stringify({ [key]: { [name]: value } }, null, indent)}\n`;
  }
  const list = root.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
  return list ? addMember(text, list, name, value, indent) : addMember(text, root, key, { [name]: value }, indent);
}

function addMember(text: string, parent: Node, name: string, value: unknown, indent: string): string {
  const indentAt = (offset: number) =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
  const last = parent.children?.at(-1);
  const close = parent.offset + parent.length - 1;
  const end = last ? last.offset + last.length : parent.offset + 1;
  const tail = text.slice(end, close);
  const hasComma = tail.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, '').includes(',');
  const kept = tail.trimEnd();
  const before = text.slice(0, end) + (last && !hasComma ? ',' : '') + kept;
  const after = (hasComma ? ',' : '') + tail.slice(kept.length);
  if (last && !text.slice(parent.offset, close).includes('\n'))
    return `${before} ${JSON.stringify(name)}: ${JSON.stringify(value)}${after}${text.slice(close)}`;

  const outer = indentAt(parent.offset);
  const onOwnLine = last && text.slice(parent.offset, last.offset).includes('\n');
  const inner = onOwnLine ? indentAt(last.offset) : outer + indent;
  const member = `\n${JSON.stringify(name)}: ${JSON.stringify(value, null, indent)}`.replaceAll('\n', `\n${inner}`);
  return `${before}${member}${after}${after.includes('\n') ? '' : `\n${outer}`}${text.slice(close)}`;
}
