import { refuseBraceList, requireText, Unacceptable, type Dimension } from './dimension.js';
import { glob } from './glob.js';

export interface Image {
  registry: string;
  repository: readonly string[];
  tag: string;
  digest: string | undefined;
}

const DOCKER_HUB = 'docker.io';
const REFERENCE = /^(?<name>[^@]+?)(?::(?<tag>[^/:@]+))?(?:@(?<digest>[^@]+))?$/;
const REGISTRY = /^(?:[a-z\d]+(?:(?:\.|-+)[a-z\d]+)*|\[[\da-f:]+\])(?::\d+)?$/;
const SEGMENT = /^[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[\da-f]{64}|sha384:[\da-f]{96}|sha512:[\da-f]{128})$/;
const MAX_REFERENCE_LENGTH = 600;

function readImage(text: string, { wildcards }: { wildcards: boolean }): Image {
  requireText(text, MAX_REFERENCE_LENGTH);
  const { name = '', tag = 'latest', digest } = REFERENCE.exec(text)?.groups ?? {};
  const repository = name.split('/');
  const first = repository[0] ?? '';
  const hasRegistry = repository.length > 1 && (first === 'localhost' || /[.:A-Z]/.test(first));
  if (hasRegistry) repository.shift();
  const named = hasRegistry ? first.toLowerCase() : DOCKER_HUB;
  const registry = named === 'index.docker.io' ? DOCKER_HUB : named;
  if (registry === DOCKER_HUB && repository.length === 1) repository.unshift('library');

  // A digit is legal wherever a wildcard is.
  const fits = (shape: RegExp, part: string): boolean =>
    shape.test(wildcards ? part.replaceAll('*', '0') : part);
  const wellFormed =
    fits(REGISTRY, registry) &&
    repository.every((segment) => fits(SEGMENT, segment)) &&
    fits(TAG, tag) &&
    (digest === undefined || DIGEST.test(digest));
  if (!wellFormed) {
    throw new Unacceptable('it is not an image reference of the form [registry/]name[:tag][@digest]');
  }
  return { registry, repository, tag, digest };
}

/** The reference in full, which no engine can complete in a way of its own. Throws `Unacceptable`. */
export function normaliseImage(text: string): string {
  const { registry, repository, tag, digest } = readImage(text, { wildcards: false });
  // In lower case, an engine would take `Registry/name` for a repository on Docker Hub.
  if (registry !== 'localhost' && !/[.:]/.test(registry))
    throw new Unacceptable('its registry needs a dot or a port, and its name must be in lower case');
  return `${registry}/${repository.join('/')}${digest === undefined ? `:${tag}` : `@${digest}`}`;
}

export const images: Dimension<Image> = {
  readPattern(text) {
    if (text === '*') return { text, matches: () => true };
    refuseBraceList(text);
    if (text.includes('**'))
      throw new Unacceptable('"**" works only in paths; write one "*" for each segment');
    const pattern = readImage(text, { wildcards: true });
    const registry = glob(pattern.registry);
    const repository = pattern.repository.map(glob);
    const tag = glob(pattern.tag);

    // An engine pulls by digest and ignores the tag beside it, so that tag proves nothing.
    const versionFits = (image: Image): boolean => {
      if (pattern.digest !== undefined) return image.digest === pattern.digest;
      return image.digest === undefined ? tag(image.tag) : pattern.tag === '*';
    };
    return {
      text,
      matches: (image) =>
        registry(image.registry) &&
        image.repository.length === repository.length &&
        repository.every((segment, index) => segment(image.repository[index] ?? '')) &&
        versionFits(image),
    };
  },
  readValue: (text) => readImage(text, { wildcards: false }),
};
