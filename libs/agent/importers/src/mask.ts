import type { Server } from './convert.js';

const MASK = '***';
const SECRET_NAME = /token|secret|pass|pwd|key|auth|credential|cookie|header|^-[HpPkt]$/i;

/** Names of variables are no secret, but their fallbacks may be. */
const maskValue = (value: string): string =>
  value === '' || /^(?:Bearer )?\$?\$\{\w+(?::-)?\}$/.test(value) ? value : MASK;

/** A preview is read to judge what will run, so packages, paths and hosts stay. */
function maskWord(word: string): string {
  return word
    .replace(/(?<=:\/\/)[^\s/]*@/g, `${MASK}@`)
    .replace(/(?<=[?&][\w-]{1,64}=)[^&\s]+/g, maskValue)
    .replace(
      /(?<![\w-])([\w-]{1,64})(["']?(?:=|:(?!\/\/)) ?|\s+)(?=(\S.*))/gs,
      (whole, name: string, joint: string, rest: string) =>
        SECRET_NAME.test(name) && (joint.trim() || name.startsWith('-')) && maskValue(rest) === MASK
          ? `${whole}\0`
          : whole,
    )
    .replace(/\0.*/s, MASK)
    .replace(/[\w+=-]{20,}/g, (run) =>
      /\d[a-z]|[a-z]\d|[a-z][A-Z].*[a-z][A-Z]/.test(run) || /[A-Z]\d|\d[A-Z]/.test(run) ? MASK : run,
    );
}

/** For showing. Every variable and header is taken for a secret, and so is any other text that may be one. */
export function masked(server: Server): Server {
  const { command, args, env, url, headers } = server;
  const maskAll = (map: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(map).map(([name, value]) => [name, maskValue(value)]));
  const followsSecretOption = (index: number): boolean => {
    const option = args?.[index - 1] ?? '';
    return /^--?[\w-]+$/.test(option) && SECRET_NAME.test(option);
  };
  return {
    ...server,
    ...(command && { command: maskWord(command) }),
    ...(args && {
      args: args.map((word, index) =>
        followsSecretOption(index) && !word.startsWith('--') ? maskValue(word) : maskWord(word),
      ),
    }),
    ...(env && { env: maskAll(env) }),
    ...(url && { url: maskWord(url) }),
    ...(headers && { headers: maskAll(headers) }),
  };
}
