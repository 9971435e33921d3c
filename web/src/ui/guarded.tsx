import { Button, Menu, Text, Tooltip, type ButtonProps, type ElementProps, type MenuItemProps } from '@mantine/core';
import { Link } from 'react-router';
import type { Permission } from '@/session';

interface Guard {
  can?: Permission;
  /** A reason other than permission for which it cannot be used now. */
  blocked?: string | false;
}

function judge({ can, blocked }: Guard) {
  const denied = can !== undefined && !can.allowed;
  return { off: denied || Boolean(blocked), reason: (denied && can.reason) || blocked || undefined };
}

type GuardedButtonProps = Guard & ButtonProps & ElementProps<'button', keyof ButtonProps> & { to?: string };

/** A button that says why it cannot be used. It stays focusable, so that a keyboard reaches the reason too. */
export function GuardedButton({ can, blocked, to, ...props }: GuardedButtonProps) {
  const { off, reason } = judge({ can, blocked });
  const inert = {
    'data-disabled': true,
    'aria-disabled': true,
    'aria-description': reason,
    type: 'button',
    onClick: undefined,
  } as const;
  return (
    <Tooltip label={reason} disabled={!reason}>
      <Button
        {...props}
        {...(off && inert)}
        renderRoot={to && !off ? (root) => <Link to={to} {...root} /> : undefined}
      />
    </Tooltip>
  );
}

type GuardedMenuItemProps = Guard & MenuItemProps & ElementProps<'button', keyof MenuItemProps>;

export function GuardedMenuItem({ can, blocked, children, ...props }: GuardedMenuItemProps) {
  const { off, reason } = judge({ can, blocked });
  return (
    <Menu.Item {...props} disabled={off || props.disabled}>
      {children}
      {reason && (
        <Text component="span" display="block" size="xs" maw={260} style={{ overflowWrap: 'anywhere' }}>
          {reason}
        </Text>
      )}
    </Menu.Item>
  );
}
