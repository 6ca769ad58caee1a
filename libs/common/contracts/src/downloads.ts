/** An agent package that the server holds. */
export interface AgentVersion {
  version: string;
  /** Of the package, in hex. */
  sha256: string;
  /** True for the server's own version, which is installed unless another is named. */
  current: boolean;
}

export interface AgentPackageQuery {
  /** By default, the server's own. */
  version?: string;
}
