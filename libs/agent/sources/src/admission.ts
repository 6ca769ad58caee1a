import { LINK_LIMITS, type OfferedResource, offeredResource } from '#common/protocol';

/** Leaves room in the one message for the rest of its frame, and for each failure's text. */
const OFFERS_BYTES = LINK_LIMITS.messageBytes - 2 * 1024 * 1024;

/** The server ends a link over a frame that breaks the protocol, and one source must not cost the others theirs. */
export class Admission {
  private problems: string[] = [];

  constructor(private readonly warn: (message: string) => void) {}

  admit(offers: readonly OfferedResource[]): OfferedResource[] {
    const admitted: OfferedResource[] = [];
    const problems: string[] = [];
    let room = OFFERS_BYTES;
    for (const offer of offers) {
      const problem =
        admitted.length < LINK_LIMITS.resources
          ? faultOf(offer)
          : `an agent holds ${admitted.length} sources at most`;
      const bytes = Buffer.byteLength(JSON.stringify(offer));
      if (problem) problems.push(`${offer.label} is left out: ${problem}.`);
      else if (bytes > room) {
        const failure = `Its tools do not fit: an agent's definitions may take ${OFFERS_BYTES / 2 ** 20} MiB in all.`;
        admitted.push({ ...offer, tools: [], skipped: [], failure });
      } else {
        room -= bytes;
        admitted.push(offer);
      }
    }
    for (const problem of problems) if (!this.problems.includes(problem)) this.warn(problem);
    this.problems = problems;
    return admitted;
  }
}

function faultOf(offer: OfferedResource): string | undefined {
  const issue = offeredResource.safeParse(offer).error?.issues[0];
  return issue && `its ${issue.path.join('.')} cannot be sent (${issue.message})`;
}
