import { Anchor } from '@mantine/core';
import {
  CheckField,
  Cursor,
  Fields,
  FileField,
  More,
  NumberField,
  SelectField,
  SuggestField,
  TextField,
} from '@/forms';
import { useProjectNames } from '@/forms/suggestions';
import { type Draft, type Field, isSsh, methods, methodsFor, type Repository } from './model';

interface Props {
  draft: Cursor<Draft>;
  /** The fields that were stored, and are not shown. */
  hidden: Field[];
  stored: boolean;
  template: boolean;
}

const types = { git: 'Git', helm: 'Helm repository', registry: 'Helm charts in an OCI registry', oci: 'OCI artifact' };

const examples: Record<string, string> = {
  git: 'https://git.example.com/org/app.git, or git@git.example.com:org/app.git',
  helm: 'https://charts.example.com',
  registry: 'registry.example.com/charts',
  oci: 'oci://registry.example.com/org/app',
};

type TextKey = { [K in Field]-?: Repository[K] extends string | undefined ? K : never }[Field];

export function RepositoryFields({ draft, hidden, stored, template }: Props) {
  const values = draft.exact('values');
  const repo = values.value ?? {};
  const method = draft.value?.method ?? 'none';
  const kept = draft.value?.kept ?? [];
  const projects = useProjectNames();
  const type = new Cursor(repo.type === 'helm' && repo.enableOCI ? 'registry' : repo.type, (next) =>
    values.set({ ...repo, type: next === 'registry' ? 'helm' : next, enableOCI: next === 'registry' || undefined }),
  );
  const ssh = isSsh(repo.repo);

  /** A stored credential stays unless something is typed over it, or it is removed. */
  function credential(field: TextKey, label: string, required = true) {
    const stays = kept.includes(field);
    const toggle = () => draft.exact('kept').set(stays ? kept.filter((other) => other !== field) : [...kept, field]);
    return {
      of: values.at(field),
      label,
      required: required && !hidden.includes(field),
      placeholder: stays ? 'Stored. Type to replace it.' : undefined,
      description: hidden.includes(field) && !repo[field] && (
        <>
          {!stays && 'It will be removed. '}
          <Anchor
            component="button"
            type="button"
            aria-label={`${stays ? 'Remove' : 'Keep'} the stored ${label.toLowerCase()}`}
            onClick={toggle}
          >
            {stays ? 'Remove it' : 'Keep it'}
          </Anchor>
        </>
      ),
    };
  }
  const masked = { type: 'password', autoComplete: 'new-password' };

  return (
    <>
      <TextField
        of={values.at('repo')}
        label={template ? 'Addresses that begin with' : 'Address'}
        required
        disabled={stored}
        data-autofocus={!stored || undefined}
        description={!stored && (template ? 'Such as https://git.example.com/org' : examples[type.value ?? ''])}
      />
      <Fields>
        <SelectField of={type} label="Type" choices={types} />
        <SelectField
          of={draft.at('method')}
          label="Credentials"
          choices={Object.fromEntries(methodsFor(repo, method).map((each) => [each, methods[each].label]))}
        />
      </Fields>
      {method === 'password' && (
        <Fields>
          <TextField {...credential('username', 'User name', false)} />
          <TextField {...credential('password', 'Password or token')} {...masked} />
        </Fields>
      )}
      {method === 'bearer' && <TextField {...credential('bearerToken', 'Token')} {...masked} />}
      {method === 'ssh' && <FileField {...credential('sshPrivateKey', 'Private key')} />}
      {method === 'github' && (
        <>
          <Fields>
            <NumberField of={values.at('githubAppID')} label="App ID" required />
            <NumberField of={values.at('githubAppInstallationID')} label="Installation ID" />
          </Fields>
          <FileField {...credential('githubAppPrivateKey', 'Private key')} />
          <TextField
            of={values.at('githubAppEnterpriseBaseUrl')}
            label="GitHub Enterprise API"
            placeholder="https://github.example.com/api/v3"
          />
        </>
      )}
      {method === 'google' && <FileField {...credential('gcpServiceAccountKey', 'Key, as JSON')} />}
      {method === 'azureIdentity' && (
        <CheckField of={values.at('useAzureWorkloadIdentity')} required label="Sign in as the repo server's Pod" />
      )}
      {method === 'azurePrincipal' && (
        <Fields>
          <TextField of={values.at('azureServicePrincipalTenantId')} label="Tenant ID" required />
          <TextField of={values.at('azureServicePrincipalClientId')} label="Client ID" required />
          <TextField {...credential('azureServicePrincipalClientSecret', 'Client secret')} {...masked} />
          <TextField
            of={values.at('azureActiveDirectoryEndpoint')}
            label="Entra endpoint"
            placeholder="The public cloud's"
          />
        </Fields>
      )}
      {!template && (
        <Fields>
          <TextField
            of={values.at('name')}
            label="Name"
            description={repo.type === 'git' ? undefined : "A chart's dependency may call it @NAME."}
          />
          <SuggestField
            of={values.at('project')}
            label="Only for project"
            placeholder="All projects"
            disabled={stored}
            suggestions={projects}
          />
        </Fields>
      )}
      <More
        label="Network and TLS"
        used={
          !!(
            repo.proxy ||
            repo.insecure ||
            repo.insecureIgnoreHostKey ||
            repo.enableLfs ||
            repo.forceHttpBasicAuth ||
            repo.insecureOCIForceHttp ||
            hidden.includes('tlsClientCertKey')
          )
        }
      >
        <Fields>
          <TextField
            of={values.at('proxy')}
            label="Proxy"
            placeholder={ssh ? 'socks5://proxy:1080' : 'http://proxy:3128'}
          />
          <TextField of={values.at('noProxy')} label="Except for hosts" />
        </Fields>
        {!ssh && (
          <Fields>
            <FileField {...credential('tlsClientCertData', 'Client certificate', false)} />
            <FileField {...credential('tlsClientCertKey', 'Client key', false)} />
          </Fields>
        )}
        {!template && (
          <CheckField
            // Either key turns verification off.
            of={
              new Cursor(repo.insecure || repo.insecureIgnoreHostKey, (insecure) =>
                values.set({ ...repo, insecure, insecureIgnoreHostKey: undefined }),
              )
            }
            label="Do not verify the host"
            description={`Anyone on the way could pose as it. It is safer to add its ${ssh ? 'key' : 'certificate'} under Certificates.`}
          />
        )}
        {(type.value === 'registry' || type.value === 'oci') && (
          <CheckField of={values.at('insecureOCIForceHttp')} label="The registry speaks plain HTTP" />
        )}
        {repo.type === 'git' && !ssh && (
          <CheckField of={values.at('forceHttpBasicAuth')} label="Send the password before the host asks for it" />
        )}
        {repo.type === 'git' && !template && (
          <CheckField of={values.at('enableLfs')} label="Fetch files from Git LFS" />
        )}
      </More>
    </>
  );
}
