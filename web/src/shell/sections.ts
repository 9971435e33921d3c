import { Boxes, Layers, Network, Settings, Tags } from 'lucide-react';

export const sections = [
  { label: 'Applications', to: '/applications', Icon: Boxes },
  { label: 'Map', to: '/map', Icon: Network },
  { label: 'ApplicationSets', to: '/applicationsets', Icon: Layers },
  { label: 'Versions', to: '/versions', Icon: Tags },
  { label: 'Settings', to: '/settings', Icon: Settings },
];
