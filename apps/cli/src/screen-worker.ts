import { parentPort } from 'node:worker_threads';
import { screenFiles } from '@plugproof/api';

parentPort?.once('message', screenFiles);
