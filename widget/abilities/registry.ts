import { computed, signal, type ReadonlySignal, type Signal } from '@preact/signals';
import type { Embed, Registration, Site } from '../../protocol/embed.ts';
import { isDeeperThan } from '../../protocol/json.ts';
import { MAX_ABILITIES, MAX_JSON_DEPTH } from '../../protocol/limits.ts';
import type { Action } from '../../protocol/page-api.ts';
import type { Page } from '../../protocol/wire/commands.ts';

/** What the site has declared through the page API, as signals, and the abilities that result from it. */
export interface Registry {
  /** A shallow copy of `embed.site`, as of the last `refresh`. */
  site: ReadonlySignal<Site>;
  /** The page's WebMCP tools. An action of the same name takes precedence. */
  webMcpTools: Signal<ReadonlyMap<string, Registration>>;
  abilities: ReadonlySignal<ReadonlyMap<string, Registration>>;
  locale: ReadonlySignal<string>;
  getAction(name: string): Action | undefined;
  /** The `page` field of a command. */
  getPage(): Page;
  /** Reads `embed.site` again, which the loader mutates in place. */
  refresh(): void;
}

/** The limits of the wire's `Page` schema. */
const MAX_URL_LENGTH = 2_000;
const MAX_LOCALE_LENGTH = 35;

/** Warns if `value` is nested too deeply, because the server would reject every command that includes it. */
function checkDepth(value: unknown, name: string): boolean {
  const isTooDeep = isDeeperThan(value, MAX_JSON_DEPTH);
  if (isTooDeep)
    import('../platform/setup-warnings.ts').then(({ warnTooDeep }) => warnTooDeep(name), console.error);
  return !isTooDeep;
}

export function createRegistry(embed: Pick<Embed, 'site' | 'options'>): Registry {
  const readLocale = () => embed.options.locale || document.documentElement.lang || 'en';
  const site = signal({ ...embed.site });
  const locale = signal(readLocale());
  const webMcpTools = signal<ReadonlyMap<string, Registration>>(new Map());
  const abilities = computed(() => {
    const { actions } = site.value;
    const entries = [...actions, ...[...webMcpTools.value].filter(([name]) => !actions.has(name))];
    return new Map(entries.filter(([name, { schema }]) => checkDepth(schema, name)).slice(0, MAX_ABILITIES));
  });

  return {
    site,
    webMcpTools,
    abilities,
    locale,
    getAction: (name) => abilities.value.get(name)?.action,
    getPage: () => ({
      url: (location.origin + location.pathname).slice(0, MAX_URL_LENGTH),
      locale: locale.value.slice(0, MAX_LOCALE_LENGTH),
      context: checkDepth(site.value.context, 'The context') ? site.value.context : {},
      abilities: [...abilities.value].map(([name, { action, schema }]) => ({
        name,
        title: action.title ?? undefined,
        description: action.description,
        inputSchema: schema,
        permission: action.permission ?? undefined,
        confirm: !!action.confirm,
        preview: !!action.preview,
        undo: !!action.undo,
        timeoutMs: action.timeoutMs ?? undefined,
      })),
    }),
    refresh() {
      site.value = { ...embed.site };
      locale.value = readLocale();
    },
  };
}
