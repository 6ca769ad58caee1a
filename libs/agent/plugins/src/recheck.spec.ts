import { declaredCredentials, requireEnforceable } from './recheck.js';

it('refuses a limit that the running version does not enforce', () => {
  expect(() => requireEnforceable({ tools: ['*'], repos: [] }, ['repos'])).not.toThrow();
  expect(() => requireEnforceable({ repos: [] }, ['projects'])).toThrow('The binding limits "repos"');
});

it('hands over the declared credentials only', () => {
  const manifest = { credentials: { token: { required: true }, spare: { required: false } } };
  expect(declaredCredentials(manifest, { token: 'a', former: 'b' })).toEqual({ token: 'a' });
  expect(() => declaredCredentials(manifest, { spare: 'a' })).toThrow('needs the credential "token"');
});
