import type { JSX } from 'preact';
import { TextField } from '../../forms/fields.tsx';
import { Card } from '../../ui/page.tsx';
import { RefusedOrigins, useSeenOrigins } from '../setup/origins.tsx';
import type { SettingsSectionProps } from './page.tsx';

export function NetworkSettings({ draft: { bindField } }: SettingsSectionProps): JSX.Element {
  const seenOrigins = useSeenOrigins().data.value?.items ?? [];
  return (
    <>
      <Card title="Where the widget may run">
        <TextField
          label="Allowed origins"
          hint="One a line. While this is empty, only localhost is allowed."
          placeholder="https://shop.example.com"
          rows={3}
          isCode
          {...bindField('allowedOrigins')}
        />
        <RefusedOrigins seenOrigins={seenOrigins} />
      </Card>
      <Card title="Where tools may send requests">
        <TextField
          label="Outbound domains"
          hint="One a line, exact or as *.example.com. While this is empty, any public host is allowed. It doesn’t apply to the model or the JWKS URL."
          placeholder="api.example.com"
          rows={3}
          isCode
          {...bindField('outboundDomains')}
        />
      </Card>
    </>
  );
}
