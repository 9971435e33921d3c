import { ActionIcon, Button, Menu } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { ArrowRightLeft, Ellipsis, Pencil, RefreshCcwDot, RefreshCw, Trash2 } from 'lucide-react';
import { appPath, GuardedButton, GuardedMenuItem } from '@/ui';
import { useAppCan, useScope } from './context';
import { DeleteApplication } from './DeleteApplication';
import { busy } from './model/sources';
import { isActive } from './model/timeline';
import { useRefresh } from './queries';
import { Terminate } from './sync/Terminate';

export function Toolbar() {
  const { app, name, appNamespace, openSync } = useScope();
  const refresh = useRefresh();
  const [deleting, deletion] = useDisclosure();
  const can = { sync: useAppCan('sync'), update: useAppCan('update'), delete: useAppCan('delete') };
  return (
    <>
      {isActive(app.status?.operationState) && <Terminate />}
      <GuardedButton
        can={can.sync}
        blocked={busy(app)}
        leftSection={<ArrowRightLeft size={16} />}
        onClick={() => {
          openSync();
        }}
      >
        Sync
      </GuardedButton>
      <Button
        variant="default"
        leftSection={<RefreshCw size={16} />}
        loading={refresh.isPending}
        onClick={() => {
          refresh.mutate('normal');
        }}
      >
        Refresh
      </Button>
      <GuardedButton
        can={can.update}
        variant="default"
        leftSection={<Pencil size={16} />}
        to={`${appPath(appNamespace, name)}/edit`}
      >
        Edit
      </GuardedButton>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="default" size="input-sm" aria-label="More actions">
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            leftSection={<RefreshCcwDot size={16} />}
            onClick={() => {
              refresh.mutate('hard');
            }}
          >
            Hard refresh
          </Menu.Item>
          <GuardedMenuItem can={can.delete} color="red" leftSection={<Trash2 size={16} />} onClick={deletion.open}>
            Delete
          </GuardedMenuItem>
        </Menu.Dropdown>
      </Menu>
      {deleting && <DeleteApplication onClose={deletion.close} />}
    </>
  );
}
