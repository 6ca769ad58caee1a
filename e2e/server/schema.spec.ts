import { execFileSync } from 'node:child_process';
import { cleanUp, PROJECT_ROOT, startServer } from '#testing/harness';

afterAll(cleanUp);

test('the migrations build exactly what the entities describe', async () => {
  const { databaseUrl } = await startServer();
  // The built code runs outside jest, whose loader is slow on Nest and TypeORM.
  const script = `
    import 'reflect-metadata';
    import { DatabaseAddress, Log } from '#server/core';
    import { SCHEMA } from './dist/apps/server/src/schema.js';
    const database = await new DatabaseAddress(process.argv[1]).createDataSource(SCHEMA, new Log('error')).initialize();
    const { upQueries } = await database.driver.createSchemaBuilder().log();
    console.log(JSON.stringify({ entities: database.entityMetadatas.length, missing: upQueries.map(({ query }) => query) }));
    await database.destroy();`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script, databaseUrl], {
    cwd: PROJECT_ROOT,
  });
  expect(JSON.parse(output)).toEqual({ entities: 12, missing: [] });
});
