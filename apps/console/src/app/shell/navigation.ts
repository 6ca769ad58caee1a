import { TitleCasePipe } from '@angular/common';
import { Component, inject, output } from '@angular/core';
import { MatMenuModule } from '@angular/material/menu';
import { type IsActiveMatchOptions, RouterLink, RouterLinkActive } from '@angular/router';
import { Api } from '../core/api.js';
import { Session } from '../core/session.js';
import { Theme, THEMES } from '../core/theme.js';
import { Icon } from '../ui/icon.js';
import { Logo } from '../ui/logo.js';
import { Toasts } from '../ui/toasts.js';

const PLACES = [
  { link: '/', label: 'Overview', icon: 'overview' },
  { link: '/agents', label: 'Agents', icon: 'agent' },
  { link: '/resources', label: 'Resources', icon: 'resource' },
  { link: '/bots', label: 'Bots', icon: 'bot' },
  { link: '/credentials', label: 'Credentials', icon: 'key' },
  { link: '/log', label: 'Log', icon: 'log' },
  { link: '/settings', label: 'Settings', icon: 'settings' },
] as const;

@Component({
  selector: 'gh-navigation',
  imports: [Icon, Logo, MatMenuModule, RouterLink, RouterLinkActive, TitleCasePipe],
  templateUrl: './navigation.html',
  styleUrl: './navigation.css',
})
export class Navigation {
  readonly chosen = output();
  protected readonly session = inject(Session);
  protected readonly theme = inject(Theme);
  protected readonly themes = THEMES;
  protected readonly places = PLACES.map((place) => {
    const match: IsActiveMatchOptions = {
      paths: place.link === '/' ? 'exact' : 'subset',
      queryParams: 'ignored',
      matrixParams: 'ignored',
      fragment: 'ignored',
    };
    return { ...place, match };
  });
  private readonly api = inject(Api);
  private readonly toasts = inject(Toasts);

  protected signOut(): void {
    this.api.call('signOut').then(
      () => this.session.leave(),
      (error: unknown) => this.toasts.fail(error),
    );
  }
}
