// General English vocabulary, which helps ranking. Text in other languages is ranked by its keywords alone.
import { extractTerms } from '../../platform/text-search/terms.ts';

export type WriteOperation = 'create' | 'update' | 'delete';
export type Operation = 'read' | WriteOperation;

const toTermSet = (words: string): ReadonlySet<string> => new Set(extractTerms(words));

/** The verbs that name an operation itself, as in a tool's name. They say nothing about the resource. */
const OPERATION_VERBS: Record<Operation, string> = {
  read: 'get list show find search fetch download retrieve read view display lookup query browse see',
  create: 'create add new make insert post',
  update: 'update edit change modify set patch put',
  delete: 'delete remove destroy erase',
};

/** Verbs that imply an operation. One verb can imply several. */
const IMPLYING_VERBS: Record<WriteOperation, string> = {
  create: `open start register submit send write file report log record book reserve schedule invite upload publish
    attach assign connect link give grant allow let leave tell reply ask request order buy copy duplicate allocate
    save put set mark note comment install generate enter join subscribe follow approve
    propose import store run trigger split`,
  update: `close reopen rename move assign reassign mark enable disable turn switch activate deactivate archive
    restore fix correct adjust increase decrease raise lower extend postpone reschedule replace swap give make
    resolve finish complete approve reject transfer lock unlock hide upgrade retire suspend bump reset should
    cancel shut put tag label flag hand promote pause resume convert`,
  delete: `cancel clear drop discard rid trash purge wipe revoke stop leave take throw kick disconnect detach
    unassign unlink unsubscribe unfollow withdraw retire release free dismiss forget undo`,
};

/** Each line has words that mean the same in any application. The terms of one domain belong in its tools' tags. */
const SYNONYM_GROUPS = `
  user person people member account someone colleague who
  contact person who
  organization org company business
  team group department
  customer client
  vendor supplier provider
  manufacturer brand maker
  location site place where
  region area
  device equipment machine
  inventory stock
  issue ticket problem complaint
  request proposal propose suggestion
  comment reply note remark discussion conversation say said
  review feedback
  label tag category flag mark
  type kind
  status state
  image picture photo logo avatar icon
  file document content
  attachment upload
  directory folder
  page article
  notification alert inbox
  notify subscribe watch follow
  subscription subscribe unsubscribe
  history activity log audit timeline change happened
  setting preference profile config
  permission access right
  secret password credential token
  block ban
  lock freeze
  protect restrict prevent
  download export
  copy duplicate clone
  compare difference
  favorite favourite bookmark star
  deadline due
  time hour minute
  latest newest recent last
  available free unused spare
  similar related
  reserve reservation book
  order purchase
  product item
  cart basket
  invoice bill
  price cost
  shipment delivery parcel
  employee staff
  event meeting appointment`;

/** Words of a conversation that say nothing about the tool that it needs, in addition to the stop words. */
export const FILLER_TERMS = toTermSet(`
  hi hello hey thanks thank ok okay yes yeah no not sure great good fine nice cool perfect sorry bye kindly
  how why when many much about from by as into than then also too just now still again only very more most so but if
  all every everything anything something one other another same first second third here up out off over
  he she they him her his them their us were been did done had should must may might go ahead try know tell give
  look let s t d m ll re ve don didn`);

export const QUESTION_WORDS: ReadonlySet<string> = new Set(
  'what which who whose when where why how is are was were did does has have any'.split(' '),
);
/** With one of these, a message that starts like a read may ask for a write: "find it and close it", "get rid of it". */
export const WRITE_CUES: ReadonlySet<string> = new Set(['and', 'then', 'rid']);
export const SEARCH_TERMS = toTermSet('search find query lookup');
export const LIST_TERMS = toTermSet('list all browse');
/** The last word of an argument that identifies a record, as in `order_id`. */
export const IDENTIFIER_TERMS = toTermSet('id ids uuid number index slug key name code');
/** Implied by a question about a write, such as "who deleted it?". */
export const HISTORY_TERM = extractTerms('history')[0]!;
export const USER_TERM = 'user';
/** The names of arguments that identify a user. */
export const USER_TERMS = toTermSet('user username owner author assignee account');
/** Matches the name or path of an operation that returns the signed-in user. */
export const CURRENT_USER =
  /(?:^| )(?:me|myself|whoami|(?:current|authenticated) user|user(?: get)? current)$/;

const operationByVerb = new Map(
  Object.entries(OPERATION_VERBS).flatMap(([operation, verbs]) =>
    extractTerms(verbs).map((verb) => [verb, operation as Operation] as const),
  ),
);
const impliedOperations = Object.entries(IMPLYING_VERBS).map(
  ([operation, verbs]) => [operation as WriteOperation, toTermSet(verbs)] as const,
);
const synonymGroups = SYNONYM_GROUPS.split('\n').map(extractTerms);
const synonymsByTerm = new Map(
  synonymGroups.flat().map((term) => {
    const synonyms = synonymGroups.filter((group) => group.includes(term)).flat();
    return [term, [...new Set(synonyms)].filter((other) => other !== term && !QUESTION_WORDS.has(other))];
  }),
);

export const getNamedOperation = (term: string): Operation | undefined => operationByVerb.get(term);

export const listImpliedOperations = (term: string): WriteOperation[] =>
  impliedOperations.filter(([, verbs]) => verbs.has(term)).map(([operation]) => operation);

export const listSynonyms = (term: string): readonly string[] => synonymsByTerm.get(term) ?? [];
