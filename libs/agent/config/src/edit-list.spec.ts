import { withListItem } from './edit-list.js';
import { SettingsFile } from './settings-file.js';

const edit = (text, index, item) =>
  withListItem(new SettingsFile('agent.yaml', text), 'plugins', index, item);

it.each([
  ['a:   1 # one', 0, 'x', 'a:   1 # one\nplugins:\n  - x\n'],
  ['a:   1\r\n', 0, 'x', 'a:   1\r\nplugins:\r\n  - x\r\n'],
  ['plugins: # none\na:   1\n', 0, 'x', 'plugins: # none\n  - x\na:   1\n'],
  ['plugins:\na:   1\n', 0, 'x', 'plugins:\n  - x\na:   1\n'],
  ['plugins:\n- a # first\n\n# next\nb:   1\n', 1, 'x', 'plugins:\n- a # first\n- x\n\n# next\nb:   1\n'],
  ['plugins:\n    - path: a\nb:   1\n', 1, 'x', 'plugins:\n    - path: a\n    - x\nb:   1\n'],
  ['plugins: []  # none\n', 0, './x.mst', 'plugins: [./x.mst]  # none\n'],
  ['plugins: [a]\n', 1, 'x y', 'plugins: [a, "x y"]\n'],
  ['{"plugins":["a"]}', 1, 'x', '{"plugins":["a", "x"]}'],
  ['plugins: a # alone\n', 1, 'x', 'plugins:\n  - a # alone\n  - x\n'],
  ['plugins: ~\n', 0, 'x', 'plugins:\n  - x\n'],
  ['plugins:\n  - a # why\nb:   1\n', 0, { path: 'a' }, 'plugins:\n  # why\n  - path: a\nb:   1\n'],
  ['plugins: [a, b, c]\n', 0, undefined, 'plugins: [b, c]\n'],
  ['plugins: [a, b, c]\n', 2, undefined, 'plugins: [a, b]\n'],
  [
    'plugins:\n  # mine\n  - a\n  - path: b\n    python: c\n  - d\nb:   1',
    1,
    undefined,
    'plugins:\n  # mine\n  - a\n  - d\nb:   1',
  ],
  ['plugins:\n  - path: a\n# about b\nb:   1\n', 0, undefined, 'plugins:\n# about b\nb:   1\n'],
  [
    'plugins:\n  - path: a\n    # - old\n  # - older\nb:   1\n',
    0,
    undefined,
    'plugins:\n    # - old\n  # - older\nb:   1\n',
  ],
  [
    'plugins:\n  - path: a\n    settings:\n      x: 1 # why\n      y: 2\n',
    0,
    { path: 'a', settings: { x: '1', z: '${Z}' } },
    'plugins:\n  - path: a\n    settings:\n      x: 1 # why\n      z: ${Z}\n',
  ],
])('edits %j at %i', (before, index, item, after) => expect(edit(before, index, item)).toBe(after));
