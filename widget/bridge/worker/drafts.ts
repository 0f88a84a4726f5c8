// Each tab has its own draft. A tab that has none starts with a copy of the latest.

export interface TabDraft {
  tab: string;
  text: string;
  /** Another tab has edited or sent its copy, so no further tab starts with it. */
  isAdopted?: boolean;
}

export interface Drafts {
  /** The single draft that 0.1.0 stored for all tabs. */
  draft?: string;
  /** Oldest first. */
  tabDrafts?: TabDraft[];
}

/** Bounds the list, because a closed tab does not remove its entry. */
const MAX_DRAFTS = 30;

const listDrafts = ({ draft, tabDrafts = [] }: Drafts): TabDraft[] =>
  draft ? [...tabDrafts.filter(({ tab }) => tab), { tab: '', text: draft }] : tabDrafts;

/** Returns the draft that `tab` starts with. */
export function findDraft(stored: Drafts, tab: string): TabDraft | undefined {
  const drafts = listDrafts(stored);
  return (
    drafts.find((draft) => draft.tab === tab) ?? drafts.findLast((draft) => draft.text && !draft.isAdopted)
  );
}

/** Returns the fields that store `saved`. `source` is the draft that its tab started with. */
export function updateDrafts(stored: Drafts, saved: TabDraft, source?: TabDraft): Drafts {
  const isSource = ({ tab, text }: TabDraft) => tab === source?.tab && text === source.text;
  const otherDrafts = listDrafts(stored)
    .filter(({ tab }) => tab !== saved.tab)
    .map((draft) => (isSource(draft) ? { ...draft, isAdopted: true } : draft));
  if (otherDrafts.length >= MAX_DRAFTS) {
    const emptyIndex = otherDrafts.findIndex(({ text }) => !text);
    otherDrafts.splice(Math.max(emptyIndex, 0), 1);
  }
  return { draft: '', tabDrafts: [...otherDrafts, saved] };
}
