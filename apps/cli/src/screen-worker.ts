import { workerData } from 'node:worker_threads';
import { screenFiles } from '@plugproof/api';

screenFiles(workerData);
