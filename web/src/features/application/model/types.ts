import type { Schema } from '@/api';

export type Application = Schema<'v1alpha1Application'>;
export type ApplicationTree = Schema<'v1alpha1ApplicationTree'>;
export type Deployment = Schema<'v1alpha1RevisionHistory'>;
export type OperationState = Schema<'v1alpha1OperationState'>;
export type ResourceDiff = Schema<'v1alpha1ResourceDiff'>;
export type ResourceNode = Schema<'v1alpha1ResourceNode'>;
export type ResourceResult = Schema<'v1alpha1ResourceResult'>;
export type ResourceStatus = Schema<'v1alpha1ResourceStatus'>;
export type Source = Schema<'v1alpha1ApplicationSource'>;
