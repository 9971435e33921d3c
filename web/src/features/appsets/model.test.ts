import { expect, it } from 'vitest';
import { compare, describeGenerators, editable, guardOf, stepsOf } from './model';

it('leaves out only the templates that nobody wrote', () => {
  const template = { metadata: {}, spec: { destination: {}, project: '' } };
  const own = { ...template, spec: { ...template.spec, syncPolicy: { automated: {} } } };
  const elements = [{ template: '' }];
  const generators = [
    { matrix: { template, generators: [{ clusters: { template } }, { list: { elements, template: own } }] } },
  ];
  expect(editable({ spec: { generators } }).spec?.generators).toStrictEqual([
    { matrix: { generators: [{ clusters: {} }, { list: { elements, template: own } }] } },
  ]);
  expect(describeGenerators([...generators, { git: {}, selector: {} }])).toEqual([
    'matrix of clusters and list',
    'git',
  ]);
});

it('reads what the guard holds', () => {
  const message =
    'deleting 5 of 6 Applications waits for approval: a.b, c. To approve exactly this list, run: kubectl annotate applicationset s kedge.dev/approve-deletion=5f0c';
  const set = (status: string) => ({ status: { conditions: [{ type: 'DeletionGuardWarning', status, message }] } });
  expect(guardOf(set('True'))).toEqual({ count: 5, total: 6, names: 'a.b, c', list: '5f0c' });
  expect(guardOf(set('False'))).toBeUndefined();
});

it('gives each step its Applications', () => {
  const steps = [{ matchExpressions: [{ key: 'stage', operator: 'In', values: ['a', 'b'] }] }, { maxUpdate: '25%' }];
  const applicationStatus = [
    { application: 'x', step: '2' },
    { application: 'y', step: '-1' },
  ];
  expect(
    stepsOf({ spec: { strategy: { type: 'RollingSync', rollingSync: { steps } } }, status: { applicationStatus } }),
  ).toEqual([
    { picks: 'stage is a or b', members: [] },
    { maxUpdate: '25%', members: [applicationStatus[0]] },
  ]);
});

it('puts deletions first', () => {
  const app = (name: string, project = 'p') => ({ metadata: { name }, spec: { project } });
  const changes = compare([app('changed'), app('same'), app('old')], [app('changed', 'q'), app('same'), app('new')]);
  expect(changes.map(({ name }) => name)).toEqual(['old', 'new', 'changed']);
});
