import { Alert, Button, Center, Divider, PasswordInput, Stack, Text, TextInput, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { useSearchParams } from 'react-router';
import { api, apiUrl, baseUrl, useGet, type Schema } from '@/api';
import { Loaded, Panel } from '@/ui';
import { returnTo } from './returnTo';

export function SignInPage() {
  useDocumentTitle('Sign in · Kedge');
  const [params] = useSearchParams();
  const target = returnTo(params.get('return_url'), baseUrl);
  const settings = useGet('/api/v1/settings');
  return (
    <Center component="main" mih="90dvh" p="md">
      <Stack w={360} maw="100%" gap="lg">
        <Stack align="center" gap="sm">
          <img src="icon.svg" alt="" width={48} height={48} />
          <Title order={1}>Sign in to Kedge</Title>
          {params.has('expired') && (
            <Text c="dimmed">Your session has ended. Sign in to go back to where you were.</Text>
          )}
        </Stack>
        <Panel>
          <Loaded query={settings}>{(data) => <Methods settings={data} target={target} />}</Loaded>
        </Panel>
      </Stack>
    </Center>
  );
}

function providerName({ oidcConfig, dexConfig }: Schema<'clusterSettings'>) {
  if (oidcConfig) return oidcConfig.name || 'SSO';
  if (!dexConfig) return undefined;
  const [only, ...others] = dexConfig.connectors ?? [];
  // "local" is Dex's own list of passwords, whose name, Email, would be taken for the form below.
  return (others.length === 0 && only?.type !== 'local' && only?.name) || 'SSO';
}

function Methods({ settings, target }: { settings: Schema<'clusterSettings'>; target: string }) {
  const provider = providerName(settings);
  const passwords = !settings.userLoginsDisabled;
  return (
    <Stack p="xs">
      {provider && (
        <Button
          component="a"
          href={apiUrl('/auth/login', { query: { return_url: target } })}
          leftSection={<KeyRound size={16} />}
        >
          Sign in with {provider}
        </Button>
      )}
      {provider && passwords && <Divider label="or with a local account" />}
      {passwords && <PasswordForm target={target} only={!provider} />}
      {!provider && !passwords && (
        <Text>No way to sign in is turned on. An administrator can enable an account, or SSO, in argocd-cm.</Text>
      )}
    </Stack>
  );
}

function PasswordForm({ target, only }: { target: string; only: boolean }) {
  const signIn = useMutation({
    mutationFn: (body: Schema<'sessionSessionCreateRequest'>) => api.POST('/api/v1/session', { body }),
    // A new page holds nothing of the user before.
    onSuccess: () => location.replace(target),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        signIn.mutate(Object.fromEntries(new FormData(event.currentTarget)));
      }}
    >
      <Stack>
        <TextInput
          name="username"
          label="Username"
          autoComplete="username"
          autoCapitalize="none"
          autoFocus={only}
          required
          withAsterisk={false}
        />
        <PasswordInput name="password" label="Password" autoComplete="current-password" required withAsterisk={false} />
        {signIn.error && <Alert color="red">{signIn.error.message}</Alert>}
        <Button type="submit" variant={only ? 'filled' : 'default'} loading={signIn.isPending || signIn.isSuccess}>
          Sign in
        </Button>
      </Stack>
    </form>
  );
}
