import type { Schema } from '@/api';
import { Cursor, Fields, MapField, More, NumberField, Rows, SelectField, TagsField, TextField } from '@/forms';
import { useSettings } from '@/session';
import { imageName } from './model';
import { Offers } from './Offers';

interface Props {
  kustomize: Cursor<Schema<'v1alpha1ApplicationSourceKustomize'>>;
  images: string[];
}

export function KustomizeFields({ kustomize, images }: Props) {
  const versions = useSettings().kustomizeVersions ?? [];
  const overrides = kustomize.at('images');
  // The images are those after the overrides, so one may go by the name that an override gave it.
  const overridden = (overrides.value ?? []).flatMap((override) => override.split('=').map(imageName));
  return (
    <>
      <Rows
        of={overrides}
        label="Images"
        hint="NAME:TAG, or NAME=OTHER:TAG to change the name too."
        noun="image"
        blank=""
      >
        {(row) => <TextField of={row} label="Image" required withAsterisk={false} />}
      </Rows>
      <Offers
        title="The images in the manifests"
        offers={images.map((image) => ({
          name: image,
          taken: overridden.includes(imageName(image)),
          take: () => overrides.push(image),
        }))}
      />
      <More label="More Kustomize options" used={Object.keys(kustomize.value ?? {}).some((key) => key !== 'images')}>
        <Fields>
          <TextField of={kustomize.at('namePrefix')} label="Prefix of names" />
          <TextField of={kustomize.at('nameSuffix')} label="Suffix of names" />
          <TextField of={kustomize.at('namespace')} label="Set every namespace to" />
          {versions.length > 0 && (
            <SelectField
              of={kustomize.at('version')}
              label="Kustomize's version"
              choices={{ '': 'Built in', ...Object.fromEntries(versions.map((each) => [each, each])) }}
            />
          )}
        </Fields>
        <TagsField of={kustomize.at('components')} label="Components" />
        <Rows of={kustomize.at('replicas')} label="Replicas" noun="count">
          {(row) => (
            <>
              <TextField of={row.at('name')} label="Workload" required withAsterisk={false} />
              <NumberField
                of={new Cursor(row.value?.count as number | undefined, row.at('count').set)}
                label="Count"
                required
                withAsterisk={false}
              />
            </>
          )}
        </Rows>
        <MapField of={kustomize.at('commonLabels')} label="Common labels" noun="common label" />
        <MapField of={kustomize.at('commonAnnotations')} label="Common annotations" noun="common annotation" />
      </More>
    </>
  );
}
