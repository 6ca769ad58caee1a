export interface Member {
  readonly id: string;
  /** The manifest's, or a guess from the file's while that cannot be read. */
  readonly name: string;
  readonly isNameKnown: boolean;
  /** Called when any member has come, gone or changed its name. */
  refresh(): void;
}

/** Gives each name to one plugin. Two under one name would be one resource, and get each other's credentials. */
export class Roster {
  private readonly members = new Set<Member>();
  private listed: readonly string[] = [];

  /** `listed` has the ids in the newest settings. A member that is not among them is only finishing its calls. */
  join(member: Member, listed: readonly string[]): void {
    this.members.add(member);
    this.listed = listed;
  }

  leave(member: Member): void {
    this.members.delete(member);
    this.refresh();
  }

  refresh(): void {
    for (const member of this.members) member.refresh();
  }

  /** The first in the settings has the name, but a file that cannot be read yields to one that can. */
  holdsName(member: Member): boolean {
    const rank = ({ id, isNameKnown }: Member): number =>
      this.listed.indexOf(id) + (isNameKnown ? 0 : this.listed.length);
    return ![...this.members].some(
      (other) =>
        other.name === member.name &&
        other.id !== member.id &&
        this.listed.includes(other.id) &&
        rank(other) < rank(member),
    );
  }
}
