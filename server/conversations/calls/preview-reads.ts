// Identifies preview reads by their ID, so that queries can exclude them from an index alone.
import { sql } from 'kysely';
import { generateId } from '../../platform/digest.ts';

const ID_PREFIX = 'preview-';

export const generatePreviewReadId = (): string => ID_PREFIX + generateId();

export const isPreviewReadId = (id: string): boolean => id.startsWith(ID_PREFIX);

/** A condition for a query of the `calls` table alone. */
export const IS_NOT_PREVIEW_READ = sql<boolean>`id not like ${sql.lit(`${ID_PREFIX}%`)}`;
