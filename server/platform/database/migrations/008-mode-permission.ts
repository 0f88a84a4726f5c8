import { sql, type Kysely } from 'kysely';

interface StoredTool {
  kind: string;
  mode: string | null;
  permission: string | null;
  modePermission?: string;
}

/** Binds each ability's explicit mode to the permission that its page last reported, so that a later raise resets it. */
export async function up(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ name: string; value: string; detail: string }>`
    select records.name, value, detail from records
    join sightings on sightings.kind = 'ability' and sightings.name = records.name
    where collection = 'tools'`.execute(db);
  for (const { name, value, detail } of rows) {
    const tool = JSON.parse(value) as StoredTool | null;
    if (tool?.kind !== 'ability' || !tool.mode || tool.permission || tool.modePermission) continue;
    const modePermission = (JSON.parse(detail) as Pick<StoredTool, 'permission'>).permission ?? 'write';
    await sql`update records set value = ${JSON.stringify({ ...tool, modePermission })}
      where collection = 'tools' and name = ${name}`.execute(db);
  }
}
