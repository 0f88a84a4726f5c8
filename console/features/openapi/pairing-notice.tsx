import type { JSX } from 'preact';
import type { OperationPreview } from '../../../protocol/admin/openapi.ts';
import { Button } from '../../ui/button.tsx';
import { formatCount, formatNumber } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';

interface PairingNoticeProps {
  operations: OperationPreview[];
  /** The keys of the selected operations. */
  selection: string[];
  onChange(selection: string[]): void;
}

/** Says how many of the selected writes will show their record in a confirmation, and what keeps others from it. */
export function PairingNotice({ operations, selection, onChange }: PairingNoticeProps): JSX.Element | null {
  const selectedKeys = new Set(selection);
  const operationsByName = new Map(operations.map((operation) => [operation.name, operation]));
  const writes = operations.filter(
    ({ operation, permission }) => selectedKeys.has(operation) && permission !== 'read',
  );
  const reads = writes.flatMap(({ previewTool }) => operationsByName.get(previewTool ?? '') ?? []);
  if (!reads.length) return null;
  const { missing = [], imported = [] } = Object.groupBy(reads, ({ operation }) =>
    selectedKeys.has(operation) ? 'imported' : 'missing',
  );
  const missingKeys = new Set(missing.map(({ operation }) => operation));
  const disabledCount = new Set(imported.filter(({ enabled }) => !enabled)).size;
  return (
    <Notice
      actions={
        missing.length > 0 && (
          <Button onClick={() => onChange([...selection, ...missingKeys])}>
            Select {formatCount(missingKeys.size, 'read')}
          </Button>
        )
      }
    >
      A confirmation will show the record for {formatNumber(imported.length)} of{' '}
      {formatCount(writes.length, 'write')}.
      {missing.length > 0 &&
        ` For ${formatNumber(missing.length)} more, the read that fetches it is not selected.`}
      {disabledCount > 0 && ` You must first switch on ${formatCount(disabledCount, 'read')}.`}
    </Notice>
  );
}
