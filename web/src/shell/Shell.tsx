import { ActionIcon, Burger, Drawer, Group } from '@mantine/core';
import { useDisclosure, useHotkeys } from '@mantine/hooks';
import { Search } from 'lucide-react';
import { lazy, Suspense } from 'react';
import { Outlet, ScrollRestoration } from 'react-router';
import { Banner, Outage } from './notices';
import classes from './shell.module.css';
import { Brand, Sidebar } from './Sidebar';

const Palette = lazy(async () => ({ default: (await import('./Palette')).Palette }));

export function Shell() {
  const [menuOpen, menu] = useDisclosure();
  const [paletteOpen, palette] = useDisclosure();
  useHotkeys([['mod+K', palette.toggle]], [], true);
  useHotkeys([['/', palette.open]]);
  return (
    <div className={classes.shell}>
      <button className={classes.skip} onClick={() => document.querySelector('main')?.focus()}>
        Skip to the page
      </button>
      <header className={classes.side}>
        <Brand />
        <Sidebar onSearch={palette.open} />
      </header>
      <header className={classes.top}>
        <Group gap="xs">
          <Burger size="sm" opened={menuOpen} onClick={menu.toggle} aria-label="Menu" />
          <Brand />
        </Group>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label="Search" onClick={palette.open}>
          <Search size={18} />
        </ActionIcon>
      </header>
      <Drawer opened={menuOpen} onClose={menu.close} position="left" size={260} title="Kedge">
        <Sidebar onNavigate={menu.close} />
      </Drawer>
      <main className={classes.main} tabIndex={-1}>
        <Outage />
        <Banner position="top" />
        <Outlet />
        <Banner position="bottom" />
      </main>
      <Suspense>{paletteOpen && <Palette onClose={palette.close} />}</Suspense>
      <ScrollRestoration />
    </div>
  );
}
