import type { JSX } from 'preact';
import type { CallView } from '../../../protocol/admin/calls.ts';
import { Notice } from '../../ui/notice.tsx';
import { Timestamp } from '../../ui/timestamp.tsx';
import { ExactText } from '../../ui/value-view.tsx';
import { describeQuota } from '../availability/describe-call-policy.ts';

export function QuotaNotice({ exceededQuota: quota }: Pick<CallView, 'exceededQuota'>): JSX.Element | null {
  if (!quota) return null;
  const usage = quota.hasInvalidValue
    ? `“${quota.sumArgument}” is missing, negative or not a number, so this call can’t be counted.`
    : `${quota.used} of ${quota.max} had been used before this call.`;
  return (
    <Notice tone="warning">
      <b>Over a quota.</b> {usage}
      <small>{describeQuota(quota)}</small>
    </Notice>
  );
}

export function AddressNotice({
  addressWarning: warning,
}: Pick<CallView, 'addressWarning'>): JSX.Element | null {
  if (!warning) return null;
  return (
    <Notice tone="warning">
      <b>
        {warning.reason === 'unknown'
          ? 'The model wrote an address that neither the visitor nor your site gave.'
          : 'The model would send its own text to an address that only a result named.'}
      </b>
      {warning.addresses.map((address) => (
        <div>
          <ExactText text={address} />
        </div>
      ))}
    </Notice>
  );
}

export function StepUpStatus({ signedInAt, failureCount }: NonNullable<CallView['stepUp']>): JSX.Element {
  return (
    <>
      {signedInAt ? <Timestamp value={signedInAt} isAbsolute /> : 'Required, and not yet shown'}
      {failureCount > 0 && <small>Confirmations refused without one: {failureCount}</small>}
    </>
  );
}
