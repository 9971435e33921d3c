import { Textarea } from '@mantine/core';
import type { Schema } from '@/api';
import { CheckField, Cursor, Fields, More, Rows, SelectField, SuggestField, TagsField, TextField } from '@/forms';
import { YamlField } from '@/forms/YamlField';
import { Offers } from './Offers';

interface Props {
  helm: Cursor<Schema<'v1alpha1ApplicationSourceHelm'>>;
  found?: Schema<'repositoryHelmAppSpec'>;
}

export function HelmFields({ helm, found }: Props) {
  const parameters = helm.at('parameters');
  const offered = found?.parameters ?? [];
  const {
    values,
    valuesObject,
    releaseName,
    skipCrds,
    skipTests,
    skipSchemaValidation,
    passCredentials,
    ignoreMissingValueFiles,
  } = helm.value ?? {};
  return (
    <>
      <TagsField
        of={helm.at('valueFiles')}
        label="Value files"
        description="A later file wins. Another source's is $REF/PATH."
        suggestions={found?.valueFiles}
      />
      {values !== undefined && valuesObject === undefined ? (
        <Textarea
          label="Values"
          rows={8}
          resize="vertical"
          spellCheck={false}
          styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
          value={values}
          onChange={(event) => helm.exact('values').set(event.currentTarget.value)}
        />
      ) : (
        <YamlField
          of={helm.at('valuesObject') as Cursor<unknown>}
          label="Values"
          placeholder="replicas: 2"
          description="As YAML. They win over the files."
        />
      )}
      <Rows of={parameters} label="Parameters" hint="They win over all values, as with helm --set." noun="parameter">
        {(row) => (
          <>
            <SuggestField
              of={row.at('name')}
              label="Parameter"
              required
              withAsterisk={false}
              suggestions={offered.map(({ name }) => name)}
            />
            <TextField of={row.exact('value')} label="Value" />
            <SelectField
              of={
                new Cursor<string>(row.value?.forceString ? 'text' : '', (type) =>
                  row.at('forceString').set(type === 'text'),
                )
              }
              label="Type"
              choices={{ '': 'As it looks', text: 'Always text' }}
            />
          </>
        )}
      </Rows>
      <Offers
        title="The chart's values"
        offers={offered.map(({ name = '', value }) => ({
          name,
          value,
          taken: !!parameters.value?.some((parameter) => parameter.name === name),
          take: () => parameters.push({ name, value }),
        }))}
      />
      <More
        label="More Helm options"
        used={[releaseName, skipCrds, skipTests, skipSchemaValidation, passCredentials, ignoreMissingValueFiles].some(
          Boolean,
        )}
      >
        <TextField of={helm.at('releaseName')} label="Release name" placeholder="The Application's name" />
        <Fields>
          <CheckField of={helm.at('ignoreMissingValueFiles')} label="Ignore missing value files" />
          <CheckField of={helm.at('skipCrds')} label="Skip CRDs" />
          <CheckField of={helm.at('skipTests')} label="Skip tests" />
          <CheckField of={helm.at('skipSchemaValidation')} label="Skip the values' schema" />
          <CheckField of={helm.at('passCredentials')} label="Pass credentials to other hosts" />
        </Fields>
      </More>
    </>
  );
}
