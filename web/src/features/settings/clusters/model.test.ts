import { expect, it } from 'vitest';
import { changedFields, configFor } from './model';

it('sends the chosen method alone, with certificates in base64', () => {
  const typed = { bearerToken: 'token\n', tlsClientConfig: { caData: 'ca', certData: 'cert', keyData: 'key' } };
  expect(configFor('token', typed)).toEqual({ bearerToken: 'token', tlsClientConfig: { caData: 'Y2E=' } });
  expect(configFor('certificate', typed)).toEqual({
    tlsClientConfig: { caData: 'Y2E=', certData: 'Y2VydA==', keyData: 'a2V5' },
  });
});

it('never names the config, which a reply shows in part', () => {
  const stored = { name: 'a', project: '', labels: { a: '1' }, config: { proxyUrl: 'x' } };
  expect(changedFields(stored, { name: 'b', labels: { a: '1' } })).toEqual(['name']);
});
