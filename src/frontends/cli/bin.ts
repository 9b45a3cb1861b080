#!/usr/bin/env node
import { loadBundle } from '../../store/code-cache';

process.once('beforeExit', loadBundle('cli').saveCache);
