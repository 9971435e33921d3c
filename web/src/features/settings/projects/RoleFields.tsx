import { Cursor, Fields, Rows, SelectField, SuggestField, TagsField, TextField } from '@/forms';
import { formatPolicy, parsePolicy, type Permission, renamed, type Role } from './model';

const resources = Object.fromEntries(
  ['applications', 'applicationsets', 'logs', 'exec', 'repositories', 'clusters'].map((name) => [name, name]),
);
const actions = ['get', 'sync', 'create', 'update', 'delete', 'override', 'action/*', '*'];

export function RoleFields({ project, role }: { project: string; role: Cursor<Role> }) {
  const name = role.value?.name ?? '';
  const format = (permission: Permission = {}) => formatPolicy(project, name, permission);
  return (
    <>
      <Fields>
        <TextField
          of={new Cursor(name, (next = '') => role.set(renamed(role.value ?? {}, project, project, next)))}
          label="Name"
          required
        />
        <TextField of={role.at('description')} label="Description" />
      </Fields>
      <TagsField of={role.at('groups')} label="Groups" />
      <Rows
        of={role.at('policies')}
        label="Permissions"
        noun="permission"
        blank={format({ resource: 'applications', action: 'get', object: '*' })}
      >
        {(line) => {
          const parsed = parsePolicy(project, name, line.value ?? '');
          if (!parsed) return <TextField of={line} label="Policy line" />;
          const permission = new Cursor(parsed, (next) => line.set(format(next)));
          return (
            <>
              <SelectField of={permission.at('effect')} label="Effect" choices={{ allow: 'allow', deny: 'deny' }} />
              <SuggestField
                of={permission.at('action')}
                label="Action"
                required
                withAsterisk={false}
                suggestions={actions}
              />
              <SelectField of={permission.at('resource')} label="Resource" choices={resources} />
              <TextField of={permission.at('object')} label="Object" required withAsterisk={false} />
            </>
          );
        }}
      </Rows>
    </>
  );
}
