// Elects the one tab that holds an event stream, because a browser allows all its tabs together only six HTTP/1.1
// connections to a host. The latest claim wins, so the leader is the tab in use. The caller supplies the transport.

/** Broadcasts to the other tabs. */
export interface ElectionTransport {
  sendClaim(rank: number): void;
  sendResignation(): void;
}

export interface LeaderElection {
  isLeader(): boolean;
  /** Makes this tab the leader, with a rank above that of every earlier claim. */
  claim(): void;
  /** Broadcasts the current claim again, as a heartbeat. Does nothing on a follower. */
  repeatClaim(): void;
  /** Ends this tab's leadership, if any, so that another tab can claim it. */
  resign(): void;
  /** Applies another tab's claim. Returns true if this tab is now a follower. */
  receiveClaim(rank: number): boolean;
}

export function createLeaderElection(transport: ElectionTransport): LeaderElection {
  /** The time of this tab's claim, plus a random fraction that breaks ties. 0 on a follower. */
  let ownRank = 0;

  return {
    isLeader: () => ownRank > 0,
    claim() {
      ownRank = Date.now() + Math.random();
      transport.sendClaim(ownRank);
    },
    repeatClaim() {
      if (ownRank) transport.sendClaim(ownRank);
    },
    resign() {
      if (ownRank) transport.sendResignation();
      ownRank = 0;
    },
    receiveClaim(rank) {
      if (rank > ownRank) ownRank = 0;
      return ownRank === 0;
    },
  };
}
