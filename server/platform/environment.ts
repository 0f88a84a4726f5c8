import { z } from 'zod';
import { ModelName } from '../../protocol/admin/settings.ts';
import { HttpUrl } from '../../protocol/admin/urls.ts';
import { parseInput } from './errors.ts';
import { getProviderName, getSecondaryModel } from './model-environment.ts';

export const MIN_SECRET_LENGTH = 16;
/** The secrets that the owner generates. A model provider's key has no minimum length. */
const OWNER_SECRET_NAMES = [
  'SYNCANIX_ADMIN_TOKEN',
  'SYNCANIX_IDENTITY_SECRET',
  'SYNCANIX_SIGNING_SECRET',
  'SYNCANIX_SECRET_KEY',
  'SYNCANIX_NEW_SECRET_KEY',
] as const;

const OptionalString = z.string().optional();
const CommaSeparatedList = z
  .string()
  .default('')
  .transform((items) => items.split(',').flatMap((item) => item.trim().toLowerCase() || []));

const Environment = z
  .object({
    SYNCANIX_MODEL: ModelName.optional(),
    SYNCANIX_MODEL_URL: HttpUrl.optional(),
    SYNCANIX_MODEL_KEY: OptionalString,
    SYNCANIX_FALLBACK_MODEL: ModelName.optional(),
    SYNCANIX_FALLBACK_MODEL_URL: HttpUrl.optional(),
    SYNCANIX_FALLBACK_MODEL_KEY: OptionalString,
    SYNCANIX_EMBEDDING_MODEL: z
      .string()
      .regex(/^(openai|google|compatible):.+$/, 'Expected openai:NAME, google:NAME or compatible:NAME')
      .optional(),
    SYNCANIX_EMBEDDING_MODEL_URL: HttpUrl.optional(),
    SYNCANIX_EMBEDDING_MODEL_KEY: OptionalString,
    OPENAI_API_KEY: OptionalString,
    OPENAI_BASE_URL: HttpUrl.optional(),
    ANTHROPIC_API_KEY: OptionalString,
    ANTHROPIC_BASE_URL: HttpUrl.optional(),
    GOOGLE_GENERATIVE_AI_API_KEY: OptionalString,
    SYNCANIX_ADMIN_TOKEN: OptionalString,
    SYNCANIX_IDENTITY_SECRET: OptionalString,
    SYNCANIX_SIGNING_SECRET: OptionalString,
    SYNCANIX_SECRET_KEY: OptionalString,
    SYNCANIX_NEW_SECRET_KEY: OptionalString,
    SYNCANIX_PRIVATE_HOSTS: CommaSeparatedList.pipe(
      z.array(z.string().regex(/^[^/\s]+:\d+$/, 'Expected host:port')),
    ),
    SYNCANIX_TRUSTED_PROXIES: CommaSeparatedList,
    SYNCANIX_PUBLIC_URL: HttpUrl.transform((address) => address.replace(/\/+$/, '')).optional(),
    SYNCANIX_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
    DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'Expected a postgres:// URL')
      .optional(),
  })
  .refine((env) => !env.DATABASE_URL || env.SYNCANIX_SECRET_KEY, {
    path: ['SYNCANIX_SECRET_KEY'],
    error: 'Required with DATABASE_URL, and the same on every server. Make one with: openssl rand -base64 32',
  })
  .superRefine((env, context) => {
    const models = {
      SYNCANIX_MODEL_URL: { id: env.SYNCANIX_MODEL, url: env.SYNCANIX_MODEL_URL },
      SYNCANIX_FALLBACK_MODEL_URL: getSecondaryModel(env, 'SYNCANIX_FALLBACK_MODEL'),
      SYNCANIX_EMBEDDING_MODEL_URL: getSecondaryModel(env, 'SYNCANIX_EMBEDDING_MODEL'),
    };
    for (const [urlVariable, model] of Object.entries(models))
      if (getProviderName(model?.id) === 'compatible' && !model?.url)
        context.addIssue({
          code: 'custom',
          path: [urlVariable],
          message: 'Required with a compatible: model, such as http://127.0.0.1:11434/v1',
        });
  });

const EnvironmentWithLongSecrets = Environment.superRefine((env, context) => {
  for (const name of OWNER_SECRET_NAMES) {
    if ((env[name]?.trim().length ?? MIN_SECRET_LENGTH) >= MIN_SECRET_LENGTH) continue;
    const remedy =
      name === 'SYNCANIX_SECRET_KEY'
        ? 'If data is stored under this key, set SYNCANIX_NEW_SECRET_KEY and run "syncanix rotate-key". '
        : '';
    context.addIssue({
      code: 'custom',
      path: [name],
      message: `Expected at least ${MIN_SECRET_LENGTH} characters. ${remedy}Make one with: openssl rand -base64 32`,
    });
  }
});

/** The validated environment variables. */
export type Environment = z.infer<typeof Environment>;
export type EnvironmentVariables = Record<string, string | undefined>;

/** Validates `variables`. An empty value counts as unset, since compose files and shells pass unset ones that way. */
export const readEnvironment = (
  variables: EnvironmentVariables,
  { allowShortSecrets = false } = {},
): Environment =>
  parseInput(
    allowShortSecrets ? Environment : EnvironmentWithLongSecrets,
    Object.fromEntries(Object.entries(variables).filter(([, value]) => value)),
  );
