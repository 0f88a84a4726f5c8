import type { JSX } from 'preact';
import {
  findCredentials,
  findMovableCredential,
  findPublicValues,
} from '../../../tool-runtime/credentials/records.ts';
import type { Slot } from '../../../tool-runtime/credentials/slots.ts';
import { MASK } from '../../../tool-runtime/relay/mask.ts';
import { Button } from '../../ui/button.tsx';
import { requestConfirmation } from '../../ui/confirmation.tsx';
import { formatList } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import {
  getCollection,
  isBrowserRun,
  listUsedPublicValues,
  shouldMoveOnSave,
  type RequestRecord,
} from './request-record.ts';

function describeLocation({ field, in: location, name }: Slot): string {
  if (field.startsWith('boundArguments.')) return `the bound argument ${name}`;
  if (location === 'header') return `the ${name} header`;
  if (location === 'path') return 'the URL’s path';
  if (location === 'userinfo') return 'the URL';
  return name ? `the ${location}’s ${name}` : `the ${location}`;
}

const describeLocations = (slots: Slot[]): string => formatList([...new Set(slots.map(describeLocation))]);

const confirmPublicValue = (slot: Slot): Promise<boolean> =>
  requestConfirmation({
    title: `Mark the value in ${describeLocation(slot)} as public?`,
    body: 'It will appear in exports and the audit log, and visitors can read it if the request is sent from their browser. Do this only for an ordinary value, or a key that its issuer calls public or publishable.',
    confirmLabel: 'Mark as public',
    isDanger: true,
  });

interface CredentialNoticeProps {
  record: RequestRecord;
  /** Sets the form's `publicValues`. */
  onPublicValuesChange?(publicValues: string[]): void;
  /** Moves the stored credential into a connection. */
  onMove?(): unknown;
}

/** Notices about the inline credentials of `record`, and about its values that are marked as public. */
export const InlineCredentialNotice = (props: CredentialNoticeProps): JSX.Element => (
  <>
    <CredentialNotice {...props} />
    <PublicValueNotice {...props} />
  </>
);

function PublicValueNotice({ record, onPublicValuesChange }: CredentialNoticeProps): JSX.Element | null {
  const slots = findPublicValues(getCollection(record), record);
  if (!slots.length || !onPublicValuesChange) return null;
  return (
    <Notice actions={<Button onClick={() => onPublicValuesChange([])}>Treat as secret</Button>}>
      Marked as public: {describeLocations(slots)}.
    </Notice>
  );
}

function CredentialNotice({
  record,
  onMove,
  onPublicValuesChange,
}: CredentialNoticeProps): JSX.Element | null {
  const collection = getCollection(record);
  // Only the server requests these URLs: an import's document, and an MCP server's list of tools.
  const listingField = collection === 'apis' ? 'url' : 'listUrl';
  const credentials = findCredentials(collection, record).filter(({ field }) => field !== listingField);
  if (!credentials.length) return null;
  const locationText = describeLocations(credentials);
  const movableCredential = findMovableCredential(collection, record);
  const moveButton = movableCredential?.value === MASK && onMove && (
    <Button onClick={onMove}>Move into a connection</Button>
  );
  // The form does not have a masked value, so the owner must enter it again to mark it as public.
  const unmaskedCredential = credentials.find(({ value }) => !value.includes(MASK));
  async function markAsPublic(slot: Slot): Promise<void> {
    if (await confirmPublicValue(slot))
      onPublicValuesChange?.([...listUsedPublicValues(record), slot.decodedValue]);
  }
  const publicButton = unmaskedCredential && onPublicValuesChange && (
    <Button onClick={() => markAsPublic(unmaskedCredential)}>It isn’t secret</Button>
  );
  const actions = publicButton || moveButton;

  if (isBrowserRun(record))
    return (
      <Notice tone="danger" actions={actions}>
        <b>This can’t run in the browser,</b> where every visitor could read the credential in {locationText}.
        Remove it, or have the server send the request.
        {credentials.some(({ value }) => value === MASK) &&
          ' If it has ever run in a browser, revoke the credential too. If it isn’t secret, enter it again to mark it as public.'}
      </Notice>
    );
  if (movableCredential && shouldMoveOnSave(record))
    return (
      <Notice actions={actions}>
        Saving moves the credential in {describeLocation(movableCredential)} into a new connection, which is
        sent only to {movableCredential.origin}.
      </Notice>
    );
  return (
    <Notice tone={moveButton ? 'warning' : 'accent'} actions={actions}>
      A credential is in {locationText}.{' '}
      {moveButton
        ? 'A connection stores it encrypted.'
        : 'Once saved it is masked, and kept while the host stays the same.'}
    </Notice>
  );
}
