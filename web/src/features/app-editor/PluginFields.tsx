import { type Schema, useGet } from '@/api';
import { type Cursor, MapField, Rows, SuggestField, TagsField, TextField } from '@/forms';
import { Offers } from './Offers';

interface Props {
  plugin: Cursor<Schema<'v1alpha1ApplicationSourcePlugin'>>;
  announced: Schema<'repositoryParameterAnnouncement'>[];
}

export function PluginFields({ plugin, announced }: Props) {
  const plugins = useGet('/api/v1/settings/plugins').data?.plugins;
  const parameters = plugin.at('parameters');
  return (
    <>
      <SuggestField
        of={plugin.at('name')}
        label="Plugin"
        placeholder="The one that claims the folder"
        suggestions={plugins?.map(({ name }) => name)}
      />
      <Rows of={plugin.at('env')} label="Environment" noun="variable">
        {(row) => (
          <>
            <TextField of={row.at('name')} label="Variable" required withAsterisk={false} />
            <TextField of={row.exact('value')} label="Value" />
          </>
        )}
      </Rows>
      <Rows of={parameters} label="Parameters" noun="parameter">
        {(row) => (
          <>
            <TextField of={row.at('name')} label="Parameter" required withAsterisk={false} />
            {row.value?.map ? (
              <MapField of={row.exact('map')} label="Value" noun="entry" />
            ) : row.value?.array ? (
              <TagsField of={row.exact('array')} label="Value" allowDuplicates />
            ) : (
              <TextField of={row.exact('string')} label="Value" />
            )}
          </>
        )}
      </Rows>
      <Offers
        title="The parameters that the plugin announces"
        offers={announced.map(({ name = '', title, collectionType, string = '', array = [], map = {} }) => ({
          name,
          value: title,
          taken: !!parameters.value?.some((parameter) => parameter.name === name),
          take: () =>
            parameters.push({
              name,
              ...(collectionType === 'map' ? { map } : collectionType === 'array' ? { array } : { string }),
            }),
        }))}
      />
    </>
  );
}
