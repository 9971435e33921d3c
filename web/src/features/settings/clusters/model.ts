import type { Schema } from '@/api';
import { toBase64 } from '@/forms/base64';
import { isEmpty } from '@/forms/cursor';
import { same } from '@/forms/merge';

export type Cluster = Schema<'v1alpha1Cluster'>;
export type Config = Schema<'v1alpha1ClusterConfig'>;

export const ownServer = 'https://kubernetes.default.svc';

export const methods = {
  token: 'Bearer token',
  certificate: 'Client certificate',
  aws: 'AWS IAM, for EKS',
  exec: 'A command that prints a token',
};

export type Method = keyof typeof methods;

/** Takes the chosen method's part of a form's config, in which certificates are plain PEM. */
export function configFor(method: Method, typed: Config): Config {
  const {
    bearerToken,
    awsAuthConfig,
    execProviderConfig,
    proxyUrl,
    disableCompression,
    tlsClientConfig: tls = {},
  } = typed;
  const encoded = (text: string | undefined) => (text ? toBase64(text) : undefined);
  return {
    proxyUrl,
    disableCompression,
    tlsClientConfig: {
      insecure: tls.insecure,
      serverName: tls.serverName,
      // Kubernetes' client refuses an authority together with "insecure".
      caData: tls.insecure ? undefined : encoded(tls.caData),
      ...(method === 'certificate' && { certData: encoded(tls.certData), keyData: encoded(tls.keyData) }),
    },
    ...(method === 'token' && { bearerToken: bearerToken?.trim() }),
    ...(method === 'aws' && { awsAuthConfig }),
    ...(method === 'exec' && {
      execProviderConfig: { apiVersion: 'client.authentication.k8s.io/v1beta1', ...execProviderConfig },
    }),
  };
}

const fields = ['name', 'project', 'namespaces', 'clusterResources', 'labels', 'annotations'] as const;

/** The fields of a cluster that a reply shows in full. */
export function editable(cluster: Cluster): Cluster {
  return Object.fromEntries(
    (['server', ...fields] as const)
      .map((field) => [field, cluster[field]] as const)
      .filter(([, value]) => !isEmpty(value)),
  );
}

export function changedFields(stored: Cluster, edited: Cluster): string[] {
  return fields.filter((field) => !same(editable(stored)[field], editable(edited)[field]));
}

/** The path parameters of a call on one cluster. */
export const identify = ({ server = '' }: Cluster) => ({ path: { 'id.value': server } });
