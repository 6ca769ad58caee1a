import { toolError } from '#agent/sources';
import { membersOf, objectOf, textOf } from '#common/json-text';

/** Gives a result that is valid in every revision. Nearly all are already, and stay as they came. */
export function forEveryRevision(json: string, isWrapped: boolean): string {
  const members = membersOf(json);
  if (!members) return toolError('The MCP server answered with something that is not a result.');
  const kind = members.get('resultType');
  const content = members.get('content');
  const structured = members.get('structuredContent');
  const isError = members.get('isError');
  const needsWrapping =
    structured !== undefined &&
    (isWrapped ? isError !== 'true' || !structured.startsWith('{') : !structured.startsWith('{'));
  const hasNull = isError === 'null' || members.get('_meta') === 'null';
  if (kind === undefined && content?.startsWith('[') && !needsWrapping && !hasNull) return json;

  if (kind !== undefined && textOf(kind) !== 'complete')
    return toolError(
      `The tool did not finish: it answered ${kind.slice(0, 100)}, which Gatehouse cannot continue.`,
    );
  // The Gatehouse server adds this for the bots that know it.
  members.delete('resultType');
  if (structured === 'null' && !isWrapped) members.delete('structuredContent');
  else if (needsWrapping) members.set('structuredContent', `{"result":${structured}}`);
  for (const name of ['isError', '_meta']) if (members.get(name) === 'null') members.delete(name);
  if (!content?.startsWith('[')) {
    // `toolResult` is from before revision 2024-11-05.
    const value = [content, structured, members.get('toolResult')].find((each) => each && each !== 'null');
    members.set('content', JSON.stringify(value ? [{ type: 'text', text: textOf(value) ?? value }] : []));
  }
  return objectOf(members);
}
