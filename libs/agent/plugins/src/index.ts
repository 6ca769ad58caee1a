export { planPlugins } from './plans.js';

/** What the `plugin` commands do. A running agent never loads it. */
export const loadPluginCommands = (): Promise<typeof import('./commands/index.js')> =>
  import('./commands/index.js');
