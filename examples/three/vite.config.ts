import { precept } from 'precept-ecr/vite';

export default { plugins: [precept()] };
