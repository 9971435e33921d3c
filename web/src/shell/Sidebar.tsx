import { Kbd, Menu, Text, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { BookOpen, CircleUser, LogIn, LogOut, MessageCircle, Moon, Search, Sun } from 'lucide-react';
import { Link, NavLink, useNavigate } from 'react-router';
import { apiUrl } from '@/api';
import { signInPath } from '@/features/sign-in/returnTo';
import { useSettings, useUser } from '@/session';
import { webAddress } from '@/ui';
import { sections } from './sections';
import classes from './shell.module.css';

export function Brand() {
  return (
    <Link to="/applications" className={classes.brand}>
      <img src="icon.svg" alt="" width={26} height={26} />
      Kedge
    </Link>
  );
}

export function Sidebar({ onSearch, onNavigate }: { onSearch?: () => void; onNavigate?: () => void }) {
  const { help } = useSettings();
  const chat = webAddress(help?.chatUrl);
  return (
    <>
      {onSearch && (
        <button className={classes.search} onClick={onSearch} aria-keyshortcuts="/ Control+K Meta+K">
          <Search size={16} />
          <span>Search</span>
          <Kbd size="xs" aria-hidden>
            /
          </Kbd>
        </button>
      )}
      <nav aria-label="Sections" className={classes.nav}>
        {sections.map(({ label, to, Icon }) => (
          <NavLink key={to} to={to} className={classes.link} onClick={onNavigate}>
            <Icon size={16} />
            {label}
          </NavLink>
        ))}
      </nav>
      {chat && (
        <a className={classes.link} href={chat} target="_blank" rel="noopener noreferrer">
          <MessageCircle size={16} />
          {help?.chatText}
        </a>
      )}
      <a className={classes.link} href={apiUrl('/swagger-ui')}>
        <BookOpen size={16} />
        API reference
      </a>
      <ThemeSwitch />
      <Account onNavigate={onNavigate} />
    </>
  );
}

function ThemeSwitch() {
  const { toggleColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === 'dark';
  return (
    <button className={classes.link} onClick={toggleColorScheme}>
      {dark ? <Sun size={16} /> : <Moon size={16} />}
      {dark ? 'Light theme' : 'Dark theme'}
    </button>
  );
}

function Account({ onNavigate }: { onNavigate?: () => void }) {
  const { loggedIn, username } = useUser();
  const navigate = useNavigate();
  if (!loggedIn) {
    return (
      <button className={classes.link} onClick={() => void navigate(signInPath())}>
        <LogIn size={16} />
        Sign in
      </button>
    );
  }
  return (
    <Menu position="top-start" width="target">
      <Menu.Target>
        <button className={classes.link}>
          <CircleUser size={16} />
          <Text span inherit truncate>
            {username}
          </Text>
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} to="/user-info" leftSection={<CircleUser size={16} />} onClick={onNavigate}>
          Your account
        </Menu.Item>
        <Menu.Item component="a" href={apiUrl('/auth/logout')} leftSection={<LogOut size={16} />}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
