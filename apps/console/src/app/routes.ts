import { inject } from '@angular/core';
import { type CanActivateFn, Router, type Routes } from '@angular/router';
import { Session } from './core/session.js';

const signedIn: CanActivateFn = async (_route, { url }) => {
  const router = inject(Router);
  if (await inject(Session).resume()) return true;
  return router.createUrlTree(['/sign-in'], { queryParams: url === '/' ? {} : { next: url } });
};

export const routes: Routes = [
  { path: 'sign-in', title: 'Sign in', loadComponent: () => import('./auth/sign-in-page.js') },
  { path: 'link', title: 'Welcome', loadComponent: () => import('./auth/link-page.js') },
  {
    path: '',
    canActivate: [signedIn],
    loadComponent: () => import('./shell/shell.js'),
    children: [
      { path: '', pathMatch: 'full', loadChildren: () => import('./overview/routes.js') },
      { path: 'agents', loadChildren: () => import('./agents/routes.js') },
      { path: 'resources', loadChildren: () => import('./resources/routes.js') },
      { path: 'bots', loadChildren: () => import('./bots/routes.js') },
      {
        path: 'credentials',
        title: 'Credentials',
        loadComponent: () => import('./credentials/credentials-page.js'),
      },
      { path: 'log', loadChildren: () => import('./log/routes.js') },
      { path: 'settings', loadChildren: () => import('./settings/routes.js') },
      { path: '**', title: 'Not found', loadComponent: () => import('./shell/not-found-page.js') },
    ],
  },
];
