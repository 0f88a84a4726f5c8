import type { JSX } from 'preact';
import type { AddressWarning } from '../../../protocol/wire/call-details.ts';
import { ExactText } from '../components/exact-text.tsx';
import { useUi } from '../context/context.ts';

/** Says why a call's addresses need the visitor's attention, and shows each in full. */
export function AddressNotice({ warning }: { warning: AddressWarning }): JSX.Element {
  const { t } = useUi();
  return (
    <div class="address-warning">
      <p>{t(`address_${warning.reason}`)}</p>
      {warning.addresses.map((address) => (
        <p class="address" dir="ltr">
          <ExactText text={address} />
        </p>
      ))}
    </div>
  );
}
