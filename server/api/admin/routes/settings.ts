import {
  SecretSettings,
  Settings,
  SettingsPreview,
  SettingsView,
} from '../../../../protocol/admin/settings.ts';
import { JsonObjectSchema } from '../../../../protocol/tools/governance.ts';
import {
  type SettingsViewDependencies,
  applySettingsRequest,
  toSettingsView,
} from '../../../features/settings/settings-view.ts';
import { defineRoute, type Route } from '../routing/define-route.ts';
import { type DryRunDependencies, countCancelledCalls } from '../routing/dry-run.ts';

export interface SettingsRouteDependencies extends SettingsViewDependencies, DryRunDependencies {}

const SettingsBody = Settings.extend(SecretSettings.shape);

export function createSettingsRoutes(dependencies: SettingsRouteDependencies): Route[] {
  const { catalog } = dependencies;
  return [
    defineRoute({
      method: 'GET',
      path: '/settings',
      summary: 'Get the settings.',
      reply: SettingsView,
      handle: () => toSettingsView(dependencies, catalog.current),
    }),
    defineRoute({
      method: 'PATCH',
      path: '/settings',
      summary: 'Change settings. Groups merge field by field, and secrets are write-only.',
      body: JsonObjectSchema,
      documentedBody: SettingsBody,
      reply: SettingsView,
      handle: ({ body, actor }) =>
        catalog.change(actor.name, (draft) => {
          applySettingsRequest(dependencies, draft, body);
          return toSettingsView(dependencies, draft.current);
        }),
    }),
    defineRoute({
      method: 'POST',
      path: '/settings/preview',
      summary:
        'Check a change to the settings without saving it, and count the waiting calls that it would end.',
      body: JsonObjectSchema,
      documentedBody: SettingsBody,
      reply: SettingsPreview,
      handle: async ({ body }) => ({
        cancelledCalls: await countCancelledCalls(dependencies, (draft) =>
          applySettingsRequest(dependencies, draft, body),
        ),
      }),
    }),
  ];
}
